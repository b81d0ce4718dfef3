// What the stand-in for CUDA's driver tells the stand-in for CUPTI. Both are built against NVIDIA's headers.

#pragma once

#include <cupti.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <string>

struct CUstream_st {
  uint32_t id;
  // When its latest work will have ended.
  uint64_t endNs;
  // The graph that it is being captured into, or null.
  CUgraph graph;
};

// Equal modules share their functions.
struct CUfunc_st {
  std::string name;
  std::string ptx;

  // One for each statement, and ten more.
  uint32_t registers() const { return 10 + static_cast<uint32_t>(std::count(ptx.begin(), ptx.end(), ';')); }
};

namespace stand_in {

// The end of work that comes after a crash.
constexpr uint64_t kNever = UINT64_MAX / 2;

inline uint64_t nowNs() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

// Ten times the GPU's compute capability.
inline int capability() {
  const char* const value = std::getenv("CUDA_STAND_IN_CAPABILITY");
  return value != nullptr ? std::stoi(value) : 90;
}

struct Work {
  CUpti_ActivityKind kind;
  uint64_t startNs;
  uint64_t endNs;
  uint32_t stream = 0;
  uint32_t correlation = 0;

  // CUPTI's id of its executable graph, or 0.
  uint32_t graph = 0;
  bool isGraphNode = false;

  const CUfunc_st* function = nullptr;
  CUlaunchConfig launch{};

  CUpti_ActivityMemcpyKind copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN;
  uint64_t bytes = 0;
  uint32_t value = 0;
};

struct Tool {
  void (*onCallback)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void (*onWork)(const Work& work);
  // For a kernel in the body of a conditional node. Returns false if that has written to the wrong memory.
  bool (*onBodyWork)(const Work& work);
};

// The driver defines the rest. It takes one tool at a time, and null detaches that.
bool attach(const Tool* tool);
uint32_t idOf(CUgraphExec graph);
CUstream streamOf(CUstream handle);

}  // namespace stand_in
