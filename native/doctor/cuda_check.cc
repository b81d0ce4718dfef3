#include "doctor/cuda_check.h"

#include <stdexcept>

#include "platform/platform.h"

namespace gpu_tracer::doctor {
namespace {

constexpr size_t kMemsetBytes = size_t{16} << 20;

template <typename... Args>
void call(void* driver, const std::string& name, Args... args) {
  void* const function = platform::findSymbol(driver, name.c_str());
  if (function == nullptr) throw std::runtime_error("the driver has no " + name);
  if (const int result = reinterpret_cast<int (*)(Args...)>(function)(args...); result != 0)
    throw std::runtime_error(name + " failed with error " + std::to_string(result));
}

}  // namespace

bool exerciseCuda() {
  std::string error;
  void* const driver = platform::loadLibrary("libcuda.so.1", error);
  if (driver == nullptr) return false;
  int device = 0;
  void* context = nullptr;
  void* const defaultStream = nullptr;
  uint64_t buffer = 0;
  call(driver, "cuInit", 0U);
  call(driver, "cuDeviceGet", &device, 0);
  call(driver, "cuDevicePrimaryCtxRetain", &context, device);
  call(driver, "cuCtxSetCurrent", context);
  call(driver, "cuMemAlloc_v2", &buffer, kMemsetBytes);
  call(driver, "cuMemsetD8Async", buffer, uint8_t{0}, kMemsetBytes, defaultStream);
  call(driver, "cuCtxSynchronize");
  return true;
}

}  // namespace gpu_tracer::doctor
