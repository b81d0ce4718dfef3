// A kernel in the body of a conditional node writes its times into a buffer that CUPTI keeps on the GPU.
// CUPTI never empties that buffer, and up to version 13.0 the kernels write on past its end, into the
// program's memory. So such graphs are recorded only while the buffer is far from full.

#pragma once

#include <mutex>
#include <unordered_map>

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

// Owned by the Profiler. Any thread.
class BodyBudget {
 public:
  // Call it before CUDA has such a graph. CUPTI 13 allocates the buffer only with the first, so it may be
  // large.
  void enlarge(const Cupti& cupti);

  // Whether several launches of the graph are under way, and none has shown yet how much room one takes.
  bool lacksMeasure(uint32_t graph);
  // Whether a launch may be recorded. If so, call finishLaunch() for it later. The answer is no while the
  // graph lacks a measure. Half of the buffer is kept for launches that run much longer than those before.
  bool admitLaunch(uint32_t graph);
  // Returns true only once for each graph.
  bool mayWaitForMeasure(uint32_t graph);
  void finishLaunch(uint32_t graph, uint64_t runs);
  void noteRun();
  // CUPTI does not always say that it has dropped records then.
  bool isFull();

 private:
  struct Graph {
    bool lacksMeasure() const { return !isMeasured && launches >= kMostUnmeasured; }

    // Those that are under way.
    uint64_t launches = 0;
    uint64_t mostRuns = 0;
    bool isMeasured = false;
    bool hasWaited = false;
  };

  static constexpr size_t kUsualBytes = size_t{16} << 20;
  static constexpr size_t kLargeBytes = size_t{128} << 20;
  static constexpr size_t kBytesPerRun = 48;
  static constexpr uint64_t kMostUnmeasured = 4;

  std::mutex mutex_;
  uint64_t capacity_ = kUsualBytes / kBytesPerRun;
  uint64_t runs_ = 0;
  // What the launches that are under way are expected to add.
  uint64_t expectedRuns_ = 0;
  std::unordered_map<uint32_t, Graph> graphs_;
};

}  // namespace gpu_tracer::cuda
