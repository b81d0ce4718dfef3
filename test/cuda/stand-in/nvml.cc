// What the CUDA source asks of NVIDIA's management library, for the GPU of the stand-in driver.

#include "tool.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, const void** gpu) {
  *gpu = "GPU";
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(const void* /*gpu*/, int* major, int* minor) {
  *major = stand_in::capability() / 10;
  *minor = stand_in::capability() % 10;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
