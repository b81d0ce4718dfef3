#include "cuda/conditional_bodies.h"

#include <algorithm>

namespace gpu_tracer::cuda {

void ConditionalBodies::addRun(uint32_t graph, const Work& work) {
  auto& runs = byGraph_[graph].runs;
  if (runs.empty()) graphs_.noteConditional(graph);
  runs.push(work);
  budget_.noteRun();
}

void ConditionalBodies::finishLaunch(Launch& launch) {
  auto& [sequences, runs] = byGraph_.at(launch.graph);
  sequences.erase(std::find(sequences.begin(), sequences.end(), launch.sequence));
  const size_t before = launch.work.size();
  const uint64_t endNs = launch.marker.startNs != 0 ? launch.marker.startNs : UINT64_MAX;
  for (; !runs.empty() && runs.top().startNs <= endNs; runs.pop()) launch.work.push_back(runs.top());
  if (!launch.isInBodyBudget) return;
  budget_.finishLaunch(launch.graph, launch.work.size() - before);
  if (budget_.isFull()) launch.loss = DropReason::kDroppedByDriver;
}

uint64_t ConditionalBodies::takeStrays() {
  uint64_t count = 0;
  for (auto each = byGraph_.begin(); each != byGraph_.end();) {
    const bool isOver = each->second.sequences.empty();
    if (isOver) count += each->second.runs.size();
    each = isOver ? byGraph_.erase(each) : std::next(each);
  }
  return count;
}

}  // namespace gpu_tracer::cuda
