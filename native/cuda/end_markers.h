#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

// CUPTI's records do not show when some launches end: those with conditional nodes, and those with work that
// it does not record. The tracer puts a tiny fill of its own after each of them, whose record does. That
// record has the correlation of the launch.
//
// Owned by the Profiler. Any thread.
class EndMarkers {
 public:
  // What a marker writes, and what tells its record from the program's fills.
  static constexpr uint32_t kValue = 0x9e3c51a7;

  // Call it inside the callback at the exit of the launch. Returns whether it succeeded.
  bool put(uint32_t contextId, Handle stream, bool perThreadStream);

 private:
  uint64_t memoryOf(uint32_t contextId);

  std::mutex mutex_;
  // By context, which frees it when it is destroyed.
  std::map<uint32_t, uint64_t> memory_;
};

}  // namespace gpu_tracer::cuda
