#include "cuda/driver.h"

#include <array>

#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::cuda {
namespace {

std::vector<ComputeCapability> capabilitiesFromNvml() {
  std::string error;
  void* const nvml = platform::loadLibrary(platform::nvmlName(), error);
  const auto ask = [nvml](const char* name, auto... args) {
    void* const function = platform::findSymbol(nvml, name);
    return function != nullptr && reinterpret_cast<int (*)(decltype(args)...)>(function)(args...) == 0;
  };
  std::vector<ComputeCapability> all;
  if (nvml == nullptr || !ask("nvmlInit_v2")) return all;
  uint32_t count = 0;
  ask("nvmlDeviceGetCount_v2", &count);
  for (uint32_t index = 0; index < count; index++) {
    Handle gpu = nullptr;
    ComputeCapability each{};
    if (ask("nvmlDeviceGetHandleByIndex_v2", index, &gpu) &&
        ask("nvmlDeviceGetCudaComputeCapability", gpu, &each.major, &each.minor))
      all.push_back(each);
  }
  return all;
}

}  // namespace

void* findInDriver(const char* name) {
  void* const driver = platform::findLoadedLibrary("libcuda.so.1");
  return driver != nullptr ? platform::findSymbol(driver, name) : nullptr;
}

bool isDriverStarted() {
  int count = 0;
  return callDriver("cuDeviceGetCount", &count);
}

uint32_t driverVersion() {
  uint32_t version = 0;
  return callDriver("cuDriverGetVersion", &version) ? version : 0;
}

std::string describeDriverVersion() {
  const uint32_t version = driverVersion();
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

counters::GpuIdentity identifyGpu(uint32_t ordinal) {
  counters::GpuIdentity gpu{"CUDA device " + std::to_string(ordinal), counters::kNvidia, {}, {}};
  int device = 0;
  if (!callDriver("cuDeviceGet", &device, ordinal)) return gpu;
  std::array<char, 256> text{};
  const auto room = static_cast<int>(text.size() - 1);
  if (callDriver("cuDeviceGetName", text.data(), room, device)) gpu.name = text.data();
  if (callDriver("cuDeviceGetPCIBusId", text.data(), room, device)) gpu.pciAddress = text.data();
  uint8_t uuid[counters::kUuidBytes] = {};
  if (callDriver("cuDeviceGetUuid", &uuid, device)) gpu.uuid = counters::formatUuid(uuid);
  return gpu;
}

std::vector<ComputeCapability> computeCapabilities() {
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  int count = 0;
  if (!callDriver("cuDeviceGetCount", &count)) return capabilitiesFromNvml();
  std::vector<ComputeCapability> all;
  for (int ordinal = 0; ordinal < count; ordinal++) {
    int device = 0;
    ComputeCapability each{};
    if (callDriver("cuDeviceGet", &device, ordinal) &&
        callDriver("cuDeviceGetAttribute", &each.major, kMajor, device) &&
        callDriver("cuDeviceGetAttribute", &each.minor, kMinor, device))
      all.push_back(each);
  }
  return all;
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
  callDriver("cuCtxPopCurrent_v2", &context);
  return isCrash(result);
}

}  // namespace gpu_tracer::cuda
