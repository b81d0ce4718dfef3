// Counters from NVIDIA's management library, which comes with the driver. The declarations follow its manual.

#include <utility>

#include "counters/source.h"
#include "platform/platform.h"

namespace gpu_tracer::counters {
namespace {

using Result = int;
using Handle = void*;

constexpr Result kSuccess = 0;
constexpr Result kNotSupported = 3;
constexpr Result kNotFound = 6;
constexpr Result kFunctionNotFound = 13;

constexpr int kDieSensor = 0;
constexpr int kGraphicsDomain = 0;
constexpr int kMemoryDomain = 2;

// Of the reasons for a lowered clock. The others are settings, such as application clocks.
constexpr uint64_t kIdle = 0x1;
constexpr uint64_t kPowerCap = 0x4;
constexpr uint64_t kHardwareSlowdown = 0x8;
constexpr uint64_t kThermalSlowdowns = 0x20 | 0x40;
constexpr uint64_t kPowerBrake = 0x80;

struct Utilization {
  uint32_t gpu, memory;
};
struct Memory {
  uint64_t total, free, used;
};
// Unlike the first version, and like nvidia-smi, it does not count what the driver reserves as used.
struct Memory2 {
  uint32_t version;
  uint64_t total, reserved, free, used;
};
constexpr uint32_t kMemory2Version = sizeof(Memory2) | (2U << 24);

// The library and one GPU in it. A plain value; the library is safe from any thread, and is never shut down.
struct Nvml {
  void* library = nullptr;
  Handle gpu = nullptr;

  template <typename... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<Result (*)(Arguments...)>(platform::findSymbol(library, name));
    return function != nullptr ? function(arguments...) : kFunctionNotFound;
  }

  std::string describe(Result result) const {
    const auto name =
        reinterpret_cast<const char* (*)(Result)>(platform::findSymbol(library, "nvmlErrorString"));
    return "NVML says \"" + (name != nullptr ? name(result) : std::to_string(result)) + "\"";
  }

  // A probe of the function `name`, which takes the GPU and `selectors`, and fills in a copy of `blank`. Null
  // if the GPU or the library lacks it.
  template <typename Out, typename Convert, typename... Selectors>
  Probe probe(const char* name, Out blank, Convert convert, Selectors... selectors) const {
    Out trial = blank;
    const Result first = call(name, gpu, selectors..., &trial);
    if (first == kNotSupported || first == kFunctionNotFound) return nullptr;
    return [self = *this, name, blank, convert, selectors...] {
      Out out = blank;
      const Result result = self.call(name, self.gpu, selectors..., &out);
      return result == kSuccess ? Reading{static_cast<double>(convert(out)), {}}
                                : Reading{NAN, self.describe(result)};
    };
  }
};

Probe either(Probe newer, Probe older) { return newer ? std::move(newer) : std::move(older); }

bool isThrottled(uint64_t reasons) {
  return (reasons & kIdle) == 0 &&
         (reasons & (kPowerCap | kHardwareSlowdown | kThermalSlowdowns | kPowerBrake)) != 0;
}

std::array<Probe, kMetricCount> probesOf(const Nvml& nvml) {
  const auto whole = [](uint32_t value) { return value; };
  const auto thousandths = [](uint64_t value) { return static_cast<double>(value) / 1000; };
  const auto used = [](const auto& memory) { return memory.used; };
  std::array<Probe, kMetricCount> probes;
  probes[kUtilization] =
      nvml.probe("nvmlDeviceGetUtilizationRates", Utilization{}, [](Utilization busy) { return busy.gpu; });
  probes[kMemory] =
      either(nvml.probe("nvmlDeviceGetMemoryInfo_v2", Memory2{kMemory2Version, 0, 0, 0, 0}, used),
             nvml.probe("nvmlDeviceGetMemoryInfo", Memory{}, used));
  probes[kTemperature] = nvml.probe("nvmlDeviceGetTemperature", uint32_t{}, whole, kDieSensor);
  probes[kPower] = nvml.probe("nvmlDeviceGetPowerUsage", uint32_t{}, thousandths);
  probes[kEnergy] = nvml.probe("nvmlDeviceGetTotalEnergyConsumption", uint64_t{}, thousandths);
  probes[kClock] = nvml.probe("nvmlDeviceGetClockInfo", uint32_t{}, whole, kGraphicsDomain);
  probes[kMemoryClock] = nvml.probe("nvmlDeviceGetClockInfo", uint32_t{}, whole, kMemoryDomain);
  probes[kFan] = nvml.probe("nvmlDeviceGetFanSpeed", uint32_t{}, whole);
  probes[kThrottling] =
      either(nvml.probe("nvmlDeviceGetCurrentClocksEventReasons", uint64_t{}, isThrottled),
             nvml.probe("nvmlDeviceGetCurrentClocksThrottleReasons", uint64_t{}, isThrottled));
  return probes;
}

}  // namespace

Source openNvml(const GpuIdentity& gpu) {
  Nvml nvml;
  std::string cause;
  nvml.library = platform::loadLibrary(platform::nvmlName(), cause);
  if (nvml.library == nullptr) {
    return {{},
            "NVML cannot be loaded (" + cause +
                "). Install the package of NVIDIA's driver that has nvidia-smi; in a container, add "
                "\"utility\" to NVIDIA_DRIVER_CAPABILITIES"};
  }
  if (const Result result = nvml.call("nvmlInit_v2"); result != kSuccess)
    return {{}, nvml.describe(result) + " when it starts. Check that nvidia-smi works"};

  // Never by index: Vulkan and NVML each number the GPUs in their own way.
  Result result = kNotFound;
  if (!gpu.uuid.empty())
    result = nvml.call("nvmlDeviceGetHandleByUUID", ("GPU-" + gpu.uuid).c_str(), &nvml.gpu);
  if (result != kSuccess && !gpu.pciAddress.empty())
    result = nvml.call("nvmlDeviceGetHandleByPciBusId_v2", gpu.pciAddress.c_str(), &nvml.gpu);
  if (result != kSuccess)
    return {
        {},
        nvml.describe(result) + " of its UUID and its PCI address. Check that \"nvidia-smi -L\" lists it"};
  return {probesOf(nvml), {}};
}

}  // namespace gpu_tracer::counters
