// Finds and loads the copy of CUPTI that belongs to the program's CUDA. docs/guides/cuda.md gives the order.

#pragma once

#include <functional>
#include <string>

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

// It holds the path of the CUPTI to load, or "off".
constexpr const char* kCuptiVariable = "GPU_TRACER_CUPTI";

// Calls `start` with each copy that suits the driver and the GPU, until one starts. That one stays loaded.
// Returns why none did and what to do, or an empty string. Call it once the program has loaded the driver.
std::string startCupti(const std::function<Result(const Cupti&)>& start);

}  // namespace gpu_tracer::cuda
