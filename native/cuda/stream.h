#pragma once

#include <deque>
#include <map>

#include "cuda/activity_buffers.h"
#include "cuda/calls.h"
#include "cuda/nvtx.h"

namespace gpu_tracer::cuda {

class Device;
class Stream;

// What is known of the fill that EndMarkers has put after a launch.
struct EndMarker {
  // When its call returned; 0 if the launch has none.
  uint64_t queuedNs = 0;
  // When it started on the GPU; 0 until its record has been read.
  uint64_t startNs = 0;
  // The end of the first flush that began after its record was read; 0 until then.
  uint64_t flushedNs = 0;
};

// Work of a launch that CUPTI has no records of.
enum class Unrecorded : uint8_t {
  kNone,
  // What one of its kernels may have launched.
  kLaunchedByGpu,
  // The same, but the graph is unknown, so it shows only if the end marker comes late.
  kPossible,
  // All of it, as for a prefetch.
  kAll,
};

// One call that put work into a stream. In the trace it is a submission.
struct Launch {
  Stream* stream = nullptr;
  Launches what = Launches::kNothing;
  uint32_t correlation = 0;
  uint64_t sequence = 0;
  Period call{};
  Detail detail = Detail::kZones;
  Ranges ranges{};
  // As in CostAttributes.
  uint64_t hostNs = 0;

  // CUPTI's id of its stream.
  uint32_t streamId = 0;
  // The address of its kernel's name.
  const void* nameInDriver = nullptr;
  // The id of its graph, if that may have conditional nodes; otherwise 0.
  uint32_t graph = 0;
  bool isInBodyBudget = false;
  Unrecorded unrecorded = Unrecorded::kNone;
  EndMarker marker{};
  // What it means if no record comes. With kNone, the GPU had nothing to do.
  DropReason lossIfEmpty = DropReason::kNone;

  // The records that have been read. A graph, or a copy in several parts, has more than one.
  std::vector<Work> work{};
  // Of those with its correlation: whether any ran in its own stream, and any in another.
  bool ranInStream = false;
  bool ranElsewhere = false;
  // Why some of its records may be missing.
  DropReason loss = DropReason::kNone;
};

// A CUDA stream, which in the trace is a queue. It keeps its launches until their work has finished, and
// publishes them in order.
//
// Owned by the Streams. Any thread may call its first four functions, and one at a time the rest.
class Stream {
 public:
  Stream(ProcessState& process, Device& device, const std::string& name);

  uint32_t id() const { return id_; }
  Device& device() const { return device_; }
  // A launch has been made, which add() will bring.
  void expectLaunch() { unpublished_++; }
  bool isIdle() const { return unpublished_ == 0; }

  // The result stays where it is until it is published.
  Launch& add(Launch launch) { return pending_.emplace_back(std::move(launch)); }
  const std::deque<Launch>& pending() const { return pending_; }
  Launch& oldest() { return pending_.front(); }
  void publishOldest();
  // Ends the labels whose ranges have ended and have no more work to come, or with `all` every label. Returns
  // whether any is still open.
  bool endLabels(bool all);

 private:
  void beginLabels(const Launch& launch);
  // Of the labels past `count`, it pauses those whose ranges may have more work to come, and ends the others.
  void keepLabels(size_t count, bool endsAll = false);
  void endPausedLabels(bool all);
  void publishLabel(bool begins, const Range& range, bool isAtPause);

  ProcessState& process_;
  Device& device_;
  const uint32_t id_;
  std::deque<Launch> pending_;
  // The ranges that have an open label on this queue, outermost first.
  std::vector<std::shared_ptr<Range>> labels_;
  // Those that have a paused one, by number and innermost first.
  std::map<uint64_t, std::shared_ptr<Range>, std::greater<>> paused_;
  std::atomic<uint64_t> unpublished_{0};
  // When its latest work ended.
  uint64_t endNs_ = 0;
  Bytes encoded_;
};

}  // namespace gpu_tracer::cuda
