// Finds the launch for each kernel that ran in the body of a conditional node. Its record names only the
// graph. But the launches of one graph run in order, so it belongs to the first whose end marker came after
// it.

#pragma once

#include <deque>
#include <map>
#include <queue>

#include "cuda/body_budget.h"
#include "cuda/graphs.h"
#include "cuda/stream.h"

namespace gpu_tracer::cuda {

// Owned by the PendingLaunches. One thread at a time.
class ConditionalBodies {
 public:
  ConditionalBodies(Graphs& graphs, BodyBudget& budget) : graphs_(graphs), budget_(budget) {}

  // For a launch whose `graph` is not 0.
  void addLaunch(const Launch& launch) { byGraph_[launch.graph].sequences.push_back(launch.sequence); }
  void addRun(uint32_t graph, const Work& work);
  // Whether the earlier launches of its graph have had their runs.
  bool isNext(const Launch& launch) const {
    return byGraph_.at(launch.graph).sequences.front() == launch.sequence;
  }
  // Adds its runs to its work, and forgets it.
  void finishLaunch(Launch& launch);
  // Forgets the runs of graphs that have no launch, and returns their number. The GPU launched those graphs.
  uint64_t takeStrays();

 private:
  struct StartsLater {
    bool operator()(const Work& a, const Work& b) const { return a.startNs > b.startNs; }
  };
  struct Graph {
    std::deque<uint64_t> sequences;
    std::priority_queue<Work, std::vector<Work>, StartsLater> runs;
  };

  Graphs& graphs_;
  BodyBudget& budget_;
  std::map<uint32_t, Graph> byGraph_;
};

}  // namespace gpu_tracer::cuda
