// Finds and loads the copy of CUPTI that belongs to the program's CUDA. docs/cuda.md gives the order.

#pragma once

#include <string>

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

// It holds the path of the CUPTI to load, or "off".
constexpr const char* kCuptiVariable = "GPU_TRACER_CUPTI";

struct CuptiLibrary {
  Cupti functions{};
  std::string path;
  // Why there is none that can be used, and what to do; empty on success.
  std::string failure;
};

// Call it once the program has loaded the driver. The library stays loaded.
CuptiLibrary loadCupti();

// Why CUPTI refused to start, and what to do.
std::string explainRefusal(const CuptiLibrary& library, Result result);

}  // namespace gpu_tracer::cuda
