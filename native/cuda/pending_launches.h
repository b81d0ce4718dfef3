// Matches the launches that the program's threads make with the records that CUPTI delivers later, and has
// each stream publish those that have finished.
//
//   pending.begin(correlation);                 // a call that may launch work is entered
//   pending.end(correlation, launch, span);     // any call returns
//   pending.collect();                          // every few milliseconds

#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

#include "cuda/conditional_bodies.h"
#include "cuda/kernel_names.h"

namespace gpu_tracer::cuda {

// Owned by the Profiler. Any thread.
class PendingLaunches {
 public:
  PendingLaunches(ProcessState& process, const Cupti& cupti, ActivityBuffers& buffers, LoadedCode& code,
                  ConditionalBodies bodies)
      : process_(process), cupti_(cupti), buffers_(buffers), code_(code), bodies_(std::move(bodies)) {}

  void begin(uint32_t correlation);
  // This gives the launch its sequence number. The span is published later, off the program's thread, if it
  // has a thread.
  void end(uint32_t correlation, std::optional<Launch> launch, const HostSpan& span);
  // Calls go unseen from now on, so records may come for launches that are unknown.
  void noteGap();

  // Publishes what has finished. Returns whether it should be called again soon.
  bool collect();
  // Publishes everything, and what has not finished as untimed.
  void abandon();
  // The same, and CUPTI is never called again.
  void stop();
  // How many launches on the device, with a lower number than `sequence`, have not been published.
  uint64_t count(const Device& device, uint64_t sequence);

 private:
  void pass(bool last);
  DropReason whyForced(bool last) const;
  // Moves the new launches into their streams, publishes the new spans, and returns the calls that have not
  // returned yet.
  std::vector<uint32_t> takeLaunches();
  void assignWork(const std::vector<uint32_t>& unreturned);
  void assign(const WorkRecord& record, Launch& launch);
  Work named(const WorkRecord& record, const void* nameInDriver);
  void narrowUnread();
  void noteLosses(DropReason forced);
  bool isComplete(const Launch& launch) const;
  void publishFinished(Stream& stream, DropReason forced, bool last);
  void countUntimed(DropReason reason, uint64_t count);

  ProcessState& process_;
  const Cupti& cupti_;
  ActivityBuffers& buffers_;
  LoadedCode& code_;

  // The launching threads take only this one.
  std::mutex launchMutex_;
  std::vector<uint32_t> unreturned_;
  std::vector<Launch> launched_;
  std::vector<HostSpan> spans_;

  // Taken before the other.
  std::mutex collectMutex_;
  std::vector<Launch> taken_;
  std::vector<HostSpan> takenSpans_;
  // Those with a pending launch or an open label.
  std::set<Stream*> streams_;
  std::unordered_map<uint32_t, Launch*> byCorrelation_;
  // The calls up to this correlation went unseen, so their records are not missed. It has no value from the
  // start of a gap until the next launch.
  std::optional<uint32_t> lastUnseen_{0};
  Delivery delivery_;
  KernelNames kernels_{process_, cupti_, code_};
  ConditionalBodies bodies_;
  // The correlations of launches in `bodies_` whose end marker came with the last flush.
  std::vector<uint32_t> justEnded_;
};

}  // namespace gpu_tracer::cuda
