#include "cuda/body_budget.h"

#include <algorithm>
#include <utility>

namespace gpu_tracer::cuda {

void BodyBudget::enlarge(const Cupti& cupti) {
  size_t bytes = kLargeBytes;
  size_t size = sizeof bytes;
  if (cupti.version < kCuda13 ||
      cupti.setAttribute(Setting::kDeviceBytesForGraphs, &size, &bytes) != Result::kSuccess)
    return;
  const std::lock_guard lock(mutex_);
  capacity_ = kLargeBytes / kBytesPerRun;
}

bool BodyBudget::lacksMeasure(uint32_t graph) {
  const std::lock_guard lock(mutex_);
  return graphs_[graph].lacksMeasure();
}

bool BodyBudget::mayWaitForMeasure(uint32_t graph) {
  const std::lock_guard lock(mutex_);
  return !std::exchange(graphs_[graph].hasWaited, true);
}

bool BodyBudget::admitLaunch(uint32_t graph) {
  const std::lock_guard lock(mutex_);
  Graph& known = graphs_[graph];
  if (known.lacksMeasure() || runs_ + expectedRuns_ + known.mostRuns > capacity_ / 2) return false;
  known.launches++;
  expectedRuns_ += known.mostRuns;
  return true;
}

void BodyBudget::finishLaunch(uint32_t graph, uint64_t runs) {
  const std::lock_guard lock(mutex_);
  Graph& known = graphs_[graph];
  expectedRuns_ -= known.launches * known.mostRuns;
  known.launches--;
  known.mostRuns = std::max(known.mostRuns, runs);
  known.isMeasured = true;
  expectedRuns_ += known.launches * known.mostRuns;
}

void BodyBudget::noteRun() {
  const std::lock_guard lock(mutex_);
  runs_++;
}

bool BodyBudget::isFull() {
  const std::lock_guard lock(mutex_);
  return runs_ + 1 >= capacity_;
}

}  // namespace gpu_tracer::cuda
