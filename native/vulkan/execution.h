#pragma once

#include <memory>
#include <vector>

#include "vulkan/recording.h"
#include "vulkan/result_buffer.h"

namespace gpu_tracer {

// One execution of a Recording by the GPU, and the timestamps that it wrote. If a recording is submitted
// again while the results of its last execution are unread, those are read first. So each execution keeps its
// own.
//
// Owned by a Submission. Any thread: the recording's lock guards it.
class Execution {
 public:
  static constexpr uint64_t kUnavailable = UINT64_MAX;

  // Unless the recording allows simultaneous use, its last execution must have finished or been discarded.
  explicit Execution(std::shared_ptr<Recording> recording);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  // Discards the results of the recording's last execution if they are unread, because it may still be
  // running.
  static void discardUnreadResults(Recording& recording);

  // Reads the results from the query pools, unless they are already read or discarded. The work must have
  // finished.
  void read();
  // The same, but from a ResultBuffer. Returns where the next execution's results start.
  const QueryResult* read(const QueryResult* results);
  // Marks its zones as untimed for this reason, unless the results are already read.
  void discardResults(DropReason reason);

  // The previous execution's results may not have been copied yet. So the queries must be reset by a command
  // on the queue, and not by the host.
  bool mayOvertakeCopy() const { return mayOvertakeCopy_; }

  // Changes a zone's name for this execution alone.
  void rename(size_t event, NameId name);
  const std::vector<Event>& events() const { return renamed_.empty() ? recording_->events() : renamed_; }

  // Its last events have a deferred timestamp, and the next execution is a command buffer of ours that writes
  // it.
  bool timestampFollows = false;
  // Its results are among those that its PendingSubmit copies to a ResultBuffer.
  bool copied = false;

  // The last two are valid after read() or discardResults().
  const Recording& recording() const { return *recording_; }
  DropReason untimedReason() const { return untimedReason_; }
  const std::vector<uint64_t>& ticks() const { return ticks_; }

 private:
  void readLocked();
  void finishLocked(DropReason untimedReason);

  std::shared_ptr<Recording> recording_;
  std::vector<Event> renamed_;
  std::vector<uint64_t> ticks_;
  DropReason untimedReason_ = DropReason::kNone;
  // Its results have been read or discarded.
  bool done_;
  bool mayOvertakeCopy_ = false;
};

}  // namespace gpu_tracer
