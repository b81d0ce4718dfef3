// The few questions that the tracer asks of CUDA's driver. It never loads the driver itself, and none of
// these starts CUDA, waits for the GPU or disturbs a stream capture. Any thread.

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

// Whether a CUresult says that a kernel has crashed. Every later call in that context fails in the same way.
bool isCrash(uint32_t result);
bool hasCrashed(Handle context);

}  // namespace gpu_tracer::cuda
