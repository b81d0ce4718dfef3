// Finds and loads the copy of CUPTI that belongs to the program's CUDA. docs/guides/cuda.md gives the order.

#pragma once

#include <functional>
#include <string>

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

// It holds the path of the CUPTI to load, or "off".
constexpr const char* kCuptiVariable = "GPU_TRACER_CUPTI";

constexpr const char* kNoPermission =
    "the driver does not permit this user to profile. Run as root, or have the nvidia module loaded with "
    "NVreg_RestrictProfilingToAdminUsers=0. In a container, add the capability SYS_ADMIN. In a virtual "
    "machine, the host must allow profiling.";

// Calls `start` with each copy that suits the driver and the GPU, until one starts. That one stays loaded.
// Returns why none did and what to do, or an empty string. Call it once the program has loaded the driver.
// With `samplesCounters`, a copy must be new enough for that.
std::string startCupti(const std::function<Result(const Cupti&)>& start, bool samplesCounters = false);

}  // namespace gpu_tracer::cuda
