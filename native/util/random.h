#pragma once

#include <cstdint>

namespace gpu_tracer {

// Pseudo-random numbers by SplitMix64, which gives unrelated series even for neighbouring seeds. One thread
// at a time.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint32_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<uint32_t>(bits >> 32);
  }

 private:
  uint64_t state_;
};

}  // namespace gpu_tracer
