#pragma once

#include <algorithm>
#include <utility>

#include "platform/platform.h"
#include "util/random.h"

namespace gpu_tracer::layer {

// Estimates the host time that the layer spends in a command buffer's hooks. Reading the clock takes longer
// than most hooks do, so it times a random one in kPeriod and multiplies.
//
//   { const HookTimer::Scope timed(timer); ...the layer's own work, without the program's command... }
//   process.addHostNs(timer.take());
//
// Owned by a CommandBuffer, and used by the thread that records it.
class HookTimer {
 public:
  class Scope {
   public:
    explicit Scope(HookTimer& timer) : timer_(timer) {
      if (--timer_.countdown_ == 0) timer_.start();
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (timer_.countdown_ == 0) timer_.stop();
    }

   private:
    HookTimer& timer_;
  };

  explicit HookTimer(uint64_t seed) : random_(seed), countdown_(1 + random_.next() % kPeriod) {}

  // The estimate since the last call.
  uint64_t take() { return static_cast<uint64_t>(std::max<int64_t>(0, std::exchange(totalNs_, 0))); }

 private:
  static constexpr uint32_t kPeriod = 256;
  // Time beyond this is a rare event, such as a new query pool or a thread switch, and is not multiplied.
  static constexpr int64_t kLongestUsualNs = 10'000;

  [[gnu::noinline]] void start() {
    // The first reading is slow if the clock's code is not in the cache. The next two say how long one takes.
    platform::hostNs();
    const uint64_t firstNs = platform::hostNs();
    const uint64_t secondNs = platform::hostNs();
    startNs_ = secondNs + std::min<uint64_t>(secondNs - firstNs, kLongestUsualNs);
  }
  [[gnu::noinline]] void stop() {
    const auto elapsedNs = static_cast<int64_t>(platform::hostNs() - startNs_);
    totalNs_ += elapsedNs + (kPeriod - 1) * std::min(elapsedNs, kLongestUsualNs);
    countdown_ = 1 + random_.next() % (2 * kPeriod - 1);
  }

  Random random_;
  uint32_t countdown_;
  uint64_t startNs_ = 0;
  int64_t totalNs_ = 0;
};

}  // namespace gpu_tracer::layer
