#pragma once

#include <memory>
#include <vector>

#include "core/recording.h"
#include "core/result_buffer.h"

namespace gpu_tracer {

// One execution of a recording, and its results. A recording that is submitted again while its last run is
// still unread has that run read first, so each run keeps its own ticks.
//
// Owned by a submission. Any thread: the recording's lock guards it.
class Run {
 public:
  static constexpr uint64_t kUnavailable = UINT64_MAX;

  // The recording's last run must have finished or been forfeited.
  explicit Run(std::shared_ptr<Recording> recording);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  // Gives up the results of the recording's unread run, because it may still be executing.
  static void forfeitLast(Recording& recording);

  // Fetches the results, unless that has been done. The work must have finished.
  void read();
  // Likewise, on a device that copies results. Returns the end of its own.
  const QueryResult* read(const QueryResult* results);
  // Gives up the results, unless they have been fetched.
  void forfeit(DropReason reason);

  // On a device that copies results: those of the run before it may not have been copied yet.
  bool overtakes() const { return overtakes_; }

  // After read() or forfeit().
  const Recording& recording() const { return *recording_; }
  DropReason loss() const { return loss_; }
  const std::vector<uint64_t>& ticks() const { return ticks_; }

 private:
  void readLocked();
  void settleLocked(DropReason loss);

  std::shared_ptr<Recording> recording_;
  std::vector<uint64_t> ticks_;
  DropReason loss_ = DropReason::kNone;
  // Its results have been fetched or given up.
  bool settled_;
  bool overtakes_ = false;
};

}  // namespace gpu_tracer
