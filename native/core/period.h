#pragma once

#include <set>

#include "core/records.h"

namespace gpu_tracer {

// Keeps of a stream of records what happened in one stretch of time, for the delay and the duration of
// `gpu-tracer run`. Work counts from when it was submitted. The program is traced during the delay too: a
// command buffer that is recorded then may be submitted later.
//
// Owned by a trace file, and guarded by its lock.
class Period {
 public:
  Period() = default;
  // `startNs` is when the command started. With `durationNs` 0, the period never ends.
  Period(uint64_t startNs, uint64_t delayNs, uint64_t durationNs);

  // Removes the records that lie outside, and says so once for each side.
  void filter(Bytes& records);
  // Work has been submitted after its end, so there is nothing more to learn.
  bool over() const { return late_; }

 private:
  bool keeps(const uint8_t* record);
  bool keepsSubmission(uint64_t submitNs);
  bool holds(uint64_t hostNs) const { return hostNs >= fromNs_ && hostNs < untilNs_; }

  uint64_t startNs_ = 0;
  uint64_t fromNs_ = 0;
  uint64_t untilNs_ = UINT64_MAX;
  bool early_ = false;
  bool begun_ = true;
  bool late_ = false;
  // The open windows whose beginning was kept.
  std::set<uint64_t> windows_;
  Bytes kept_;
};

}  // namespace gpu_tracer
