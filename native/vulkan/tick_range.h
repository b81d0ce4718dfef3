#pragma once

#include "vulkan/submission.h"

namespace gpu_tracer {

// The arithmetic of a queue's timestamps.
class TickMath {
 public:
  explicit TickMath(uint32_t validBits)
      : mask_(validBits >= 64 ? UINT64_MAX : (uint64_t{1} << validBits) - 1) {}

  // A narrow counter only runs forwards. A full one has no wraps, so a smaller value is earlier.
  int64_t offset(uint64_t ticks, uint64_t base) const { return static_cast<int64_t>((ticks - base) & mask_); }
  static bool isNear(int64_t offset) { return offset > -kMaxOffset && offset < kMaxOffset; }

 private:
  // Two ticks further apart than this are not both true, and the decoder's doubles would lose their
  // difference.
  static constexpr int64_t kMaxOffset = int64_t{1} << 48;

  uint64_t mask_;
};

// The timestamp from which a submission's others count, and the offset of its last: -1 if that is impossible.
struct TickRange {
  bool timed = false;
  uint64_t base = 0;
  int64_t ticks = 0;
};

// Of a submission whose runs have all been read or forfeited.
TickRange findTickRange(const Submission& submission, TickMath tickMath);

}  // namespace gpu_tracer
