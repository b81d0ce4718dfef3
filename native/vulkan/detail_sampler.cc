#include "vulkan/detail_sampler.h"

#include <algorithm>

#include "platform/platform.h"

namespace gpu_tracer {
namespace {

// Of a gap between submissions, this much counts as time in which the program is active. So the pauses of a
// service pay for no timestamps in its bursts.
constexpr uint64_t kLongestActiveGapNs = 10'000'000;
// A driver may give impossible timestamps.
constexpr double kLongestBusyNs = 1e10;
// How much active time it takes for a submission to fade from the sums.
constexpr double kMemoryNs = 250e6;
// A default limit begins once the detail has cost as much as it would allow in this time.
constexpr double kAllowanceNs = 1e9;
// A buffer that is reused stays as it was recorded, and a program that reuses its buffers records few. So a
// default limit leaves this many alone that are not marked for one submit.
constexpr int32_t kReusableInFull = 256;
// How much of the sums of chosen buffers each further one keeps.
constexpr double kChosenMemory = 0.97;
// The host time of recording one timestamp, roughly. It only divides the measured host time into
// the part that depends on the choice and the part that does not.
constexpr double kHostNsPerTimestamp = 200;
// Some of the budget is left for what is not measured, and for the error of the estimates.
constexpr double kUsedBudget = 0.8;
// This much of it goes to chosen buffers even if timing the submissions has used it all.
constexpr double kLeastForDetail = 0.25;
// A round of rare kernels lasts at least this long, and until it has cost no more than this much of the
// budget.
constexpr uint64_t kRoundNs = 1'000'000'000;
constexpr double kMostForRare = 0.125;

}  // namespace

void DetailSampler::setLimit(const OverheadLimit& limit) {
  const std::lock_guard lock(mutex_);
  if (limit.isDefault != limit_.isDefault) {
    timesInFull_ = limit.isDefault;
    reusableInFull_ = limit.isDefault ? kReusableInFull : 0;
  }
  limit_ = limit;
  budgetPpm_ = limit.ppm;
}

// This is Chromy's sequential sampling, which chooses each buffer with exactly its chance.
Sampling DetailSampler::choose(Random& random, bool mayBeReused) {
  if (!isOn()) return {};
  // The count is read first, so that it stops falling once it is used up, and never wraps.
  if (mayBeReused && reusableInFull_.load(std::memory_order_relaxed) > 0 && reusableInFull_.fetch_sub(1) > 0)
    return {};
  if (timesInFull_.load(std::memory_order_relaxed)) return {};
  const uint32_t chancePpm = chancePpm_.load(std::memory_order_relaxed);
  if (chancePpm == kMillion) return {};
  const uint32_t lot = random.next();
  Whole before = whole_.load(std::memory_order_relaxed);
  while (true) {
    Whole after{(before.filledPpm + chancePpm) % kMillion, 0};
    bool chosen = false;
    if (after.filledPpm > before.filledPpm) {
      chosen = !before.hasChosen && lot % (kMillion - before.filledPpm) < chancePpm;
      after.hasChosen = before.hasChosen || chosen;
    } else if (!before.hasChosen) {
      // The last buffer of this whole.
      chosen = true;
    } else {
      // It may still be chosen for the next whole, which its chance reaches into.
      chosen = before.filledPpm == 0 || lot % before.filledPpm < after.filledPpm;
      after.hasChosen = chosen;
    }
    if (whole_.compare_exchange_weak(before, after, std::memory_order_relaxed)) return {chancePpm, chosen};
  }
}

void DetailSampler::learn(const SubmissionCost& cost, uint64_t submitNs, double busyNs, double timestampNs) {
  const CostAttributes& written = cost.written;
  const double perTimestampNs = timestampNs + kHostNsPerTimestamp;
  const auto lostNs = static_cast<double>(written.lostOverlapNs);
  const double chosenNs = cost.chosenTimestamps * perTimestampNs + lostNs;
  const double spentNs = written.timestamps * timestampNs + lostNs + static_cast<double>(written.hostNs);

  const std::lock_guard lock(mutex_);
  const double share = static_cast<double>(limit_.ppm) / kMillion;
  const double budget = kUsedBudget * share;
  const double activeNs = activeNsOf(submitNs, busyNs);
  // The budget is a share of the time that the program takes untraced.
  const double untracedNs = std::max({0.0, activeNs - spentNs, busyNs - chosenNs});
  const double kept = kMemoryNs / (kMemoryNs + activeNs);
  untracedNs_ = kept * untracedNs_ + untracedNs;
  fixedNs_ = kept * fixedNs_ + spentNs - chosenNs;
  candidateZones_ = kept * candidateZones_ + cost.candidateZones;
  if (cost.chosenZones > 0) {
    chosenNs_ = kChosenMemory * chosenNs_ + chosenNs;
    chosenZones_ = kChosenMemory * chosenZones_ + cost.chosenZones;
  }
  spentOnDetailNs_ += chosenNs;
  startRoundIfDue(budget * untracedNs, perTimestampNs);

  const double everythingNs =
      candidateZones_ * (chosenZones_ > 0 ? chosenNs_ / chosenZones_ : perTimestampNs);
  if (candidateZones_ <= 0 || untracedNs_ <= 0) return;
  const double allowedNs = budget * untracedNs_;
  const double leftNs = std::clamp(allowedNs - fixedNs_, kLeastForDetail * allowedNs, allowedNs);
  const double chancePpm = leftNs < everythingNs ? std::max(1.0, kMillion * leftNs / everythingNs) : kMillion;
  chancePpm_.store(static_cast<uint32_t>(chancePpm), std::memory_order_relaxed);
  if (submitNs > limit_.notBeforeNs && spentOnDetailNs_ > share * kAllowanceNs)
    timesInFull_.store(false, std::memory_order_relaxed);
}

double DetailSampler::activeNsOf(uint64_t submitNs, double busyNs) {
  const uint64_t gapNs = reachedNs_ != 0 && submitNs > reachedNs_ ? submitNs - reachedNs_ : 0;
  reachedNs_ = std::max(reachedNs_, submitNs) + static_cast<uint64_t>(std::min(busyNs, kLongestBusyNs));
  return static_cast<double>(std::min(gapNs, kLongestActiveGapNs)) + busyNs;
}

void DetailSampler::startRoundIfDue(double allowedNs, double perTimestampNs) {
  const uint64_t nowNs = platform::hostNs();
  if (roundStartNs_ == 0) roundStartNs_ = nowNs;
  allowedInRoundNs_ += allowedNs;
  // Each takes a timestamp before it and one after it.
  const double spentNs = 2 * perTimestampNs * rareInRound_.load(std::memory_order_relaxed);
  if (nowNs - roundStartNs_ < kRoundNs || spentNs > kMostForRare * allowedInRoundNs_) return;
  for (std::atomic<uint8_t>& runs : runsByName_) runs.store(0, std::memory_order_relaxed);
  for (std::atomic<uint8_t>& runs : runsByShape_) runs.store(0, std::memory_order_relaxed);
  rareInRound_ = 0;
  roundStartNs_ = nowNs;
  allowedInRoundNs_ = 0;
}

}  // namespace gpu_tracer
