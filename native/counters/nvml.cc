// Counters from NVIDIA's management library, which comes with the driver. The declarations follow its manual.

#include <utility>

#include "counters/sensors.h"
#include "platform/platform.h"

namespace gpu_tracer::counters {
namespace {

using Result = int;
using Handle = void*;

constexpr Result kSuccess = 0;
constexpr Result kInvalidArgument = 2;
constexpr Result kNotSupported = 3;
constexpr Result kNotFound = 6;
constexpr Result kFunctionNotFound = 13;
constexpr Result kDeprecated = 26;

constexpr int kDieSensor = 0;
constexpr int kGraphicsDomain = 0;
constexpr int kMemoryDomain = 2;

// The bits among NVML's reasons for a lowered clock that we use. The other bits stand for settings, such as
// application clocks.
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
// The second version of NVML's structure. Like nvidia-smi, it does not count memory that the driver reserves
// as used.
struct Memory2 {
  uint32_t version;
  uint64_t total, reserved, free, used;
};
constexpr uint32_t kMemory2Version = sizeof(Memory2) | (2U << 24);

struct Temperature {
  uint32_t version;
  int sensor;
  int celsius;
};
constexpr uint32_t kTemperatureVersion = sizeof(Temperature) | (1U << 24);

struct FieldValue {
  uint32_t field, scope;
  int64_t timestamp, latencyUs;
  int valueType;
  Result result;
  union {
    uint32_t value;
    uint64_t widestValue;
  };
};
// In milliwatts. On recent GPUs, nvmlDeviceGetPowerUsage gives the mean of the last second instead.
constexpr uint32_t kInstantPowerField = 186;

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

  // A probe that calls `read(nvml, value)`, which returns a Result. Null if the GPU or the library lacks what
  // that reads.
  template <typename Read>
  Probe probe(Read read) const {
    double trial = 0;
    const Result first = read(*this, trial);
    if (first == kNotSupported || first == kFunctionNotFound || first == kDeprecated) return nullptr;
    return [self = *this, read] {
      double value = 0;
      const Result result = read(self, value);
      return result == kSuccess ? Reading{value, {}} : Reading{NAN, self.describe(result)};
    };
  }

  // Makes a probe from the NVML function `name`, which takes the GPU and `selectors`, and fills in a copy of
  // `blank`.
  template <typename Out, typename Convert, typename... Selectors>
  Probe probe(const char* name, Out blank, Convert convert, Selectors... selectors) const {
    return probe([=](const Nvml& nvml, double& value) {
      Out out = blank;
      const Result result = nvml.call(name, nvml.gpu, selectors..., &out);
      value = static_cast<double>(convert(out));
      return result;
    });
  }
};

Probe either(Probe newer, Probe older) { return newer ? std::move(newer) : std::move(older); }

bool isThrottled(uint64_t reasons) {
  return (reasons & kIdle) == 0 &&
         (reasons & (kPowerCap | kHardwareSlowdown | kThermalSlowdowns | kPowerBrake)) != 0;
}

Result readInstantPower(const Nvml& nvml, double& watts) {
  FieldValue power{};
  power.field = kInstantPowerField;
  const Result result = nvml.call("nvmlDeviceGetFieldValues", nvml.gpu, 1, &power);
  watts = power.value / 1000.0;
  if (result != kSuccess) return result;
  // A driver that is older than this field reports a bad argument.
  return power.result == kInvalidArgument ? kNotSupported : power.result;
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
  probes[kTemperature] =
      either(nvml.probe("nvmlDeviceGetTemperatureV", Temperature{kTemperatureVersion, kDieSensor, 0},
                        [](Temperature read) { return read.celsius; }),
             nvml.probe("nvmlDeviceGetTemperature", uint32_t{}, whole, kDieSensor));
  probes[kPower] =
      either(nvml.probe(readInstantPower), nvml.probe("nvmlDeviceGetPowerUsage", uint32_t{}, thousandths));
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

Sensors openNvml(const GpuIdentity& gpu) {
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

  // The GPU is never looked up by index, because Vulkan and NVML number the GPUs differently.
  Result result = kNotFound;
  if (!gpu.uuid.empty())
    result = nvml.call("nvmlDeviceGetHandleByUUID", ("GPU-" + gpu.uuid).c_str(), &nvml.gpu);
  if (result != kSuccess && !gpu.pciAddress.empty())
    result = nvml.call("nvmlDeviceGetHandleByPciBusId_v2", gpu.pciAddress.c_str(), &nvml.gpu);
  if (result != kSuccess)
    return {
        {},
        nvml.describe(result) + " of its UUID and its PCI address. Check that \"nvidia-smi -L\" lists it"};
  constexpr uint64_t kEnergyStepNs = 100'000'000;
  Sensors sensors{probesOf(nvml), {}};
  if (sensors.probes[kEnergy]) sensors.energyStepNs = kEnergyStepNs;
  return sensors;
}

}  // namespace gpu_tracer::counters
