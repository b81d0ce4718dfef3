#pragma once

#include "vulkan/submission.h"

namespace gpu_tracer {

// Subtracts the timestamps of a queue, whose counter may have fewer than 64 bits.
class TickMath {
 public:
  explicit TickMath(uint32_t validBits)
      : mask_(validBits >= 64 ? UINT64_MAX : (uint64_t{1} << validBits) - 1) {}

  // The ticks from `base` to `ticks`. A narrow counter wraps, so there the result is never negative. With 64
  // bits, a smaller value is earlier.
  int64_t offset(uint64_t ticks, uint64_t base) const { return static_cast<int64_t>((ticks - base) & mask_); }
  static bool isNear(int64_t offset) { return offset > -kMaxOffset && offset < kMaxOffset; }

 private:
  // If two timestamps are further apart than this, one is wrong. The decoder's doubles could not hold their
  // difference either.
  static constexpr int64_t kMaxOffset = int64_t{1} << 48;

  uint64_t mask_;
};

// The first timestamp of a submission, from which its others count, and the ticks from there to its last.
// `ticks` is -1 if the last timestamp is impossible.
struct TickRange {
  bool timed = false;
  uint64_t base = 0;
  int64_t ticks = 0;
};

// All the submission's results must have been read or discarded.
TickRange findTickRange(const Submission& submission, TickMath tickMath);

}  // namespace gpu_tracer
