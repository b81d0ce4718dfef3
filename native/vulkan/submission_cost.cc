#include "vulkan/submission_cost.h"

#include <algorithm>
#include <cmath>

namespace gpu_tracer {
namespace {

// A driver that reports a shorter period is wrong.
constexpr double kLeastNsPerTick = 1e-3;
// What a library spends on putting a label's text together. That happens between our hooks, so it cannot be
// timed. The figure is llama.cpp's, from a profile.
constexpr uint64_t kLibraryNsPerLabel = 200;

// Adds up what work has lost by running one piece after the other.
class LostOverlap {
 public:
  explicit LostOverlap(const QueueTiming& timing) : timing_(timing) {}

  // At best, all the work between these queries would have finished in the time of its longest piece. Pieces
  // that fill the GPU gain less: only their latency, in which the GPU is not full. The estimate is the
  // geometric mean of the two, which is off by the least factor in the worst case.
  void add(const std::vector<uint64_t>& ticks, Recording::Overlap overlap) {
    const auto latency = static_cast<int64_t>(timing_.latencyNs / timing_.nsPerTick);
    const auto timestamp = static_cast<int64_t>(timing_.timestampNs / timing_.nsPerTick);
    int64_t sum = 0;
    int64_t latencies = 0;
    int64_t longest = 0;
    for (uint32_t query = overlap.firstQuery; query < overlap.lastQuery; query++) {
      if (ticks[query] == Execution::kUnavailable || ticks[query + 1] == Execution::kUnavailable) return;
      const int64_t length = timing_.tickMath.offset(ticks[query + 1], ticks[query]);
      if (length < 0 || length > kLongestPiece) return;
      const int64_t net = std::max<int64_t>(0, length - timestamp);
      sum += net;
      latencies += std::min(net, latency);
      longest = std::max(longest, net);
    }
    const auto least = static_cast<double>(latencies - std::min(longest, latency));
    const auto most = static_cast<double>(sum - longest);
    likely_ += std::sqrt(least * most);
    most_ += most;
  }

  uint64_t likelyNs() const { return toNs(likely_); }
  uint64_t mostNs() const { return toNs(most_); }

 private:
  // In ticks. The sum of as many pieces as a buffer can hold then fits in 64 bits.
  static constexpr int64_t kLongestPiece = int64_t{1} << 38;
  static constexpr double kMostNs = 1e15;

  uint64_t toNs(double ticks) const {
    return ticks > 0 ? static_cast<uint64_t>(std::min(ticks * timing_.nsPerTick, kMostNs)) : 0;
  }

  const QueueTiming& timing_;
  double likely_ = 0;
  double most_ = 0;
};

}  // namespace

SubmissionCost costOf(const Submission& submission, const QueueTiming& timing) {
  SubmissionCost cost;
  CostAttributes& written = cost.written;
  if (submission.pairExecution) written.timestamps = 2;
  LostOverlap lost(timing);
  for (const auto& execution : submission.executions) {
    const Recording& recording = execution->recording();
    const Sampling sampling = recording.sampling();
    written.timestamps += recording.timestamps();
    written.libraryNs += kLibraryNsPerLabel * recording.requestedLabels();
    cost.candidateZones += recording.zones();
    if (sampling.chancePpm != Sampling::kCertain && (sampling.chosen || written.chancePpm == 0))
      written.chancePpm = sampling.chancePpm;
    if (!sampling.chosen) continue;
    const uint32_t atEnds = recording.closing().timed() ? 2 : 0;
    cost.chosenTimestamps += recording.timestamps() - std::min(atEnds, recording.timestamps());
    cost.chosenZones += recording.zones();
    if (execution->untimedReason() != DropReason::kNone || !(timing.nsPerTick >= kLeastNsPerTick)) continue;
    for (const Recording::Overlap overlap : recording.overlaps()) lost.add(execution->ticks(), overlap);
  }
  written.hostNs = submission.cost.hostNs + written.libraryNs;
  written.lostOverlapNs = lost.likelyNs();
  written.mostLostOverlapNs = lost.mostNs();
  return cost;
}

}  // namespace gpu_tracer
