// Keeps tracing within a budget, by having only some of a device's command buffers timed in detail. The zones
// of the others are recorded without timestamps, so that they are still counted.
//
//   sampler.setLimit(limit);                               // from the option `overhead`
//   sampling = sampler.choose(random, mayBeReused);        // vkBeginCommandBuffer
//   if (!sampling.chosen && sampler.isRare(name, shape))   // vkCmdDispatch: time this one all the same
//   sampler.learn(cost, submitNs, busyNs, timestampNs);    // when a submission has finished
//
// lib/sources/webgpu/queries/detail-sampler.ts follows the same rules.

#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "session/source.h"
#include "util/random.h"
#include "vulkan/submission_cost.h"

namespace gpu_tracer {

// Owned by the Device. Any thread.
class DetailSampler {
 public:
  void setLimit(const OverheadLimit& limit);
  bool isOn() const { return budgetPpm_.load(std::memory_order_relaxed) != 0; }

  // Laid end to end, the buffers' chances fill one whole after another. Exactly one buffer is chosen for each
  // whole, at a random place in it. So luck can neither leave a short run without a sample nor break the
  // budget, and no period in the program can fall in step with the choice.
  Sampling choose(Random& random, bool mayBeReused);

  // Whether this work should be timed although its buffer was not chosen. That holds for the first few runs
  // in each round of its name, and of its name with this `shape`: its group counts or its size. So a kernel
  // that runs seldom is timed every time, and so is a rare large run of a common one.
  bool isRare(NameId name, uint64_t shape) {
    const size_t slot = ((shape + (uint64_t{name} << 24)) * 0x9e3779b97f4a7c15) >> (64 - kShapeBits);
    const bool rareName = countRun(runsByName_[name]);
    if (!countRun(runsByShape_[slot]) && !rareName) return false;
    rareInRound_.fetch_add(1, std::memory_order_relaxed);
    return true;
  }

  void learn(const SubmissionCost& cost, uint64_t submitNs, double busyNs, double timestampNs);

 private:
  static constexpr uint32_t kMillion = Sampling::kCertain;
  static constexpr uint8_t kRareRuns = 3;
  // Shapes share this few counters, which bounds the cost of a program whose shapes keep changing.
  static constexpr int kShapeBits = 9;

  // How far the chances have filled the current whole, and whether its buffer has been chosen.
  struct Whole {
    uint32_t filledPpm : 31;
    uint32_t hasChosen : 1;
  };

  // Returns false once there have been kRareRuns.
  static bool countRun(std::atomic<uint8_t>& runs) {
    const uint8_t before = runs.load(std::memory_order_relaxed);
    if (before < kRareRuns) runs.store(before + 1, std::memory_order_relaxed);
    return before < kRareRuns;
  }
  // The time that a submission adds to that in which the program was active.
  double activeNsOf(uint64_t submitNs, double busyNs);
  void startRoundIfDue(double allowedNs, double perTimestampNs);

  std::atomic<uint32_t> budgetPpm_{0};
  // The limit is a default one, and has not begun.
  std::atomic<bool> timesInFull_{false};
  // How many more buffers that may be reused are timed whatever the limit.
  std::atomic<int32_t> reusableInFull_{0};
  // Low at first, because a program may record much before any of it has run.
  std::atomic<uint32_t> chancePpm_{kMillion / 32};
  std::atomic<Whole> whole_{Whole{0, 0}};
  // The runs in this round.
  std::array<std::atomic<uint8_t>, kMaxNames> runsByName_{};
  std::array<std::atomic<uint8_t>, size_t{1} << kShapeBits> runsByShape_{};
  std::atomic<uint32_t> rareInRound_{0};

  std::mutex mutex_;
  OverheadLimit limit_;
  // What all the chosen buffers have cost.
  double spentOnDetailNs_ = 0;
  // When the work so far would have ended if each submission had started at its submit, or after the last.
  uint64_t reachedNs_ = 0;
  // Sums over the recent submissions, in which the older ones fade. `fixedNs_` is what they would have cost
  // if no buffer had been chosen.
  double untracedNs_ = 0;
  double fixedNs_ = 0;
  double candidateZones_ = 0;
  // The same over the recent chosen buffers.
  double chosenNs_ = 0;
  double chosenZones_ = 0;
  uint64_t roundStartNs_ = 0;
  double allowedInRoundNs_ = 0;
};

}  // namespace gpu_tracer
