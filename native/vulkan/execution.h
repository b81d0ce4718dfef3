#pragma once

#include <memory>
#include <vector>

#include "vulkan/recording.h"
#include "vulkan/result_buffer.h"

namespace gpu_tracer {

// One execution of a recording, and its results. A recording that is submitted again while its last run is
// still unread has that run read first, so each run keeps its own ticks.
//
// Owned by a submission. Any thread: the recording's lock guards it.
class Execution {
 public:
  static constexpr uint64_t kUnavailable = UINT64_MAX;

  // The recording's last run must have finished or been forfeited, unless it allows simultaneous use.
  explicit Execution(std::shared_ptr<Recording> recording);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  // Gives up the results of the recording's unread run, because it may still be executing.
  static void discardUnreadResults(Recording& recording);

  // Fetches the results, unless that has been done. The work must have finished.
  void read();
  // Likewise, for a recording that copies results. Returns the end of its own.
  const QueryResult* read(const QueryResult* results);
  // Gives up the results, unless they have been fetched.
  void discardResults(DropReason reason);

  // The results of the run before it may not have been copied yet, so only the queue may reset the queries.
  bool mayOvertakeCopy() const { return mayOvertakeCopy_; }

  // Names a zone for this run alone.
  void rename(size_t event, NameId name);
  const std::vector<Event>& events() const { return renamed_.empty() ? recording_->events() : renamed_; }

  // Its recording's last events wait for a timestamp, and the next run is one of ours that writes it.
  bool timestampFollows = false;
  // Its results are among those that its flight copies.
  bool copied = false;

  // After read() or forfeit().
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
  // Its results have been fetched or given up.
  bool done_;
  bool mayOvertakeCopy_ = false;
};

}  // namespace gpu_tracer
