#pragma once

#include <cmath>
#include <cstdint>

namespace sim {

// The GPU's tick counter, as a line over host time. Part of Settings, and guarded like it.
class GpuClock {
 public:
  uint64_t TicksAt(int64_t host_ns) const {
    const double ticks = static_cast<double>(host_ns - anchor_ns_) * (1 + drift_ppm_ * 1e-6) / period_ns_;
    return anchor_ticks_ + static_cast<uint64_t>(static_cast<int64_t>(std::floor(ticks)));
  }

  // Makes the counter read `ticks` at `host_ns`. On a live device this is a restart.
  void Anchor(int64_t host_ns, uint64_t ticks) {
    anchor_ns_ = host_ns;
    anchor_ticks_ = ticks;
  }

  // Both change the rate from `now_ns` on, without a jump.
  void SetPeriod(int64_t now_ns, double period_ns) {
    Anchor(now_ns, TicksAt(now_ns));
    period_ns_ = period_ns;
  }
  void SetDrift(int64_t now_ns, double drift_ppm) {
    Anchor(now_ns, TicksAt(now_ns));
    drift_ppm_ = drift_ppm;
  }

  double PeriodNs() const { return period_ns_; }

 private:
  int64_t anchor_ns_ = 0;
  uint64_t anchor_ticks_ = 7'000'000'000'000'000;
  double period_ns_ = 1;
  double drift_ppm_ = 0;
};

inline uint64_t KeepBits(uint64_t ticks, uint32_t valid_bits) {
  return valid_bits >= 64 ? ticks : ticks & ((uint64_t{1} << valid_bits) - 1);
}

}  // namespace sim
