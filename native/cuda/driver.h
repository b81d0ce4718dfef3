// The few questions that the tracer asks of CUDA's driver. It never loads the driver itself, and no
// question starts CUDA, waits for the GPU or disturbs a stream capture. Any thread.

#pragma once

#include "counters/sensors.h"
#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

// Whether the program has called cuInit().
bool isDriverStarted();
// The newest CUDA that the driver supports, as 1000 * major + 10 * minor; 0 if that is unknown.
uint32_t driverVersion();
// The same as "13.0".
std::string describeDriverVersion();
counters::GpuIdentity identifyGpu(uint32_t ordinal);

struct ComputeCapability {
  int major;
  int minor;
};
// Those of the GPUs that CUDA uses. Until cuInit() has returned, the driver says nothing, so they are those
// of all the machine's GPUs, or none if NVML is missing.
std::vector<ComputeCapability> computeCapabilities();

// Whether a CUresult says that a kernel has crashed. Every later call in that context fails in the same way.
bool isCrash(uint32_t result);
bool hasCrashed(Handle context);

// The address of a function of the driver; null if it has none of that name.
void* findInDriver(const char* name);

// Calls a function of the driver, and returns its CUresult.
template <typename... Args>
uint32_t resultOf(const char* name, Args... args) {
  constexpr uint32_t kNotFound = 500;
  void* const function = findInDriver(name);
  return function != nullptr ? reinterpret_cast<uint32_t (*)(Args...)>(function)(args...) : kNotFound;
}

// The same, and returns whether it succeeded.
template <typename... Args>
bool callDriver(const char* name, Args... args) {
  return resultOf(name, args...) == 0;
}

}  // namespace gpu_tracer::cuda
