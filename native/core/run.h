#pragma once

#include <memory>
#include <vector>

#include "core/recording.h"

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
  // Gives up the results, unless they have been fetched.
  void forfeit(DropReason reason);

  // After read() or forfeit().
  const Recording& recording() const { return *recording_; }
  DropReason loss() const { return loss_; }
  const std::vector<uint64_t>& ticks() const { return ticks_; }

 private:
  void readLocked();
  void forfeitLocked(DropReason reason);

  std::shared_ptr<Recording> recording_;
  std::vector<uint64_t> ticks_;
  DropReason loss_ = DropReason::kNone;
};

}  // namespace gpu_tracer
