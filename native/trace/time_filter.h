#pragma once

#include <atomic>
#include <set>

#include "trace/format.h"

namespace gpu_tracer {

// Decides which work falls between the delay and the end of the duration of `gpu-tracer run`. Work counts by
// the time of its submit. The program is traced during the delay too, because a command buffer that is
// recorded then may be submitted later.
//
// The RecordBus asks it before it gives a record to the reader, and calls it with its lock held. Any thread
// may call isOver().
class TimeFilter {
 public:
  // `startNs` is when the command started. With `durationNs` 0, there is no end.
  TimeFilter(uint64_t startNs, uint64_t delayNs, uint64_t durationNs);

  bool includes(uint64_t hostNs) const { return hostNs >= fromNs_ && hostNs < untilNs_; }
  bool overlaps(uint64_t startNs, uint64_t endNs) const { return endNs >= fromNs_ && startNs < untilNs_; }
  // Like includes(), for a submission. For the first that is too early, and the first that is too late, it
  // appends a record to `note` that says so.
  bool acceptsSubmission(uint64_t submitNs, Bytes& note);
  // A window's end is kept exactly when its begin was.
  bool acceptsWindowBegin(uint64_t id, uint64_t hostNs) {
    return includes(hostNs) && windows_.insert(id).second;
  }
  bool acceptsWindowEnd(uint64_t id) { return windows_.erase(id) > 0; }
  // A queue label has no time of its own, so it goes by the submissions before it. One that loses either end
  // gives no zone, rather than one that is too short.
  bool acceptsQueueLabel() const { return started_ && !sawLateWork_; }

  // Work has been submitted after the end, so nothing more will be accepted.
  bool isOver() const { return sawLateWork_; }

 private:
  const uint64_t startNs_;
  const uint64_t fromNs_;
  const uint64_t untilNs_;
  // There is no delay, or a submission has been accepted.
  bool started_;
  bool sawEarlyWork_ = false;
  std::atomic<bool> sawLateWork_{false};
  // The open windows whose begin was accepted.
  std::set<uint64_t> windows_;
};

}  // namespace gpu_tracer
