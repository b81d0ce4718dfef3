#include "cuda/driver.h"

#include <array>

#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::cuda {
namespace {

constexpr uint32_t kNotFound = 500;

// Calls a function of the driver, and returns its CUresult.
template <typename... Args>
uint32_t resultOf(const char* name, Args... args) {
  void* const driver = platform::findLoadedLibrary("libcuda.so.1");
  void* const function = driver != nullptr ? platform::findSymbol(driver, name) : nullptr;
  return function != nullptr ? reinterpret_cast<uint32_t (*)(Args...)>(function)(args...) : kNotFound;
}

// Returns whether it succeeded.
template <typename... Args>
bool call(const char* name, Args... args) {
  return resultOf(name, args...) == 0;
}

}  // namespace

bool isDriverStarted() {
  int count = 0;
  return call("cuDeviceGetCount", &count);
}

uint32_t driverVersion() {
  uint32_t version = 0;
  return call("cuDriverGetVersion", &version) ? version : 0;
}

std::string describeDriverVersion() {
  const uint32_t version = driverVersion();
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

counters::GpuIdentity identifyGpu(uint32_t ordinal) {
  counters::GpuIdentity gpu{"CUDA device " + std::to_string(ordinal), counters::kNvidia, {}, {}};
  int device = 0;
  if (!call("cuDeviceGet", &device, ordinal)) return gpu;
  std::array<char, 256> text{};
  const auto room = static_cast<int>(text.size() - 1);
  if (call("cuDeviceGetName", text.data(), room, device)) gpu.name = text.data();
  if (call("cuDeviceGetPCIBusId", text.data(), room, device)) gpu.pciAddress = text.data();
  uint8_t uuid[counters::kUuidBytes] = {};
  if (call("cuDeviceGetUuid", &uuid, device)) gpu.uuid = counters::formatUuid(uuid);
  return gpu;
}

// CUDA_ERROR_ILLEGAL_ADDRESS, _LAUNCH_TIMEOUT, _ASSERT, and from _HARDWARE_STACK_ERROR to _LAUNCH_FAILED.
bool isCrash(uint32_t result) {
  return result == 700 || result == 702 || result == 710 || (result >= 714 && result <= 719);
}

bool hasCrashed(Handle context) {
  if (const uint32_t result = resultOf("cuCtxPushCurrent_v2", context); result != 0) return isCrash(result);
  size_t freeBytes = 0;
  size_t allBytes = 0;
  const uint32_t result = resultOf("cuMemGetInfo_v2", &freeBytes, &allBytes);
  call("cuCtxPopCurrent_v2", &context);
  return isCrash(result);
}

}  // namespace gpu_tracer::cuda
