// What the stand-in for CUDA's driver tells the stand-in for CUPTI. Both are built against NVIDIA's headers.

#pragma once

#include <cupti.h>

#include <cstdint>
#include <ctime>

struct CUstream_st {
  uint32_t id;
  // When its latest work will have ended.
  uint64_t endNs;
  // The graph that it is being captured into, or null.
  CUgraph graph;
};

namespace stand_in {

// The end of work that comes after a crash.
constexpr uint64_t kNever = UINT64_MAX / 2;

inline uint64_t nowNs() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

struct Work {
  CUpti_ActivityKind kind;
  uint64_t startNs;
  uint64_t endNs;
  uint32_t stream = 0;
  uint32_t correlation = 0;

  const char* name = nullptr;
  CUlaunchConfig launch{};

  CUpti_ActivityMemcpyKind copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN;
  uint64_t bytes = 0;
};

struct Tool {
  void (*onCallback)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void (*onWork)(const Work& work);
};

// The driver defines these two.
void attach(const Tool* tool);
CUstream streamOf(CUstream handle);

}  // namespace stand_in
