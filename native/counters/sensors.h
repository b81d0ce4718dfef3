// What a source of counters is given, and what it gives.

#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>

namespace gpu_tracer::counters {

// Mirrored in lib/format/records.ts. A set of them is a mask of these bit numbers.
enum Metric : uint8_t {
  kUtilization,
  kMemory,
  kTemperature,
  kPower,
  kEnergy,
  kClock,
  kMemoryClock,
  kFan,
  kThrottling,
  kMetricCount,
};

struct MetricInfo {
  const char* name;
  const char* unit;
};
constexpr std::array<MetricInfo, kMetricCount> kMetrics = {{
    {"utilization", "%"},
    {"memory", "B"},
    {"temperature", "\xc2\xb0\x43"},  // degrees Celsius, in UTF-8
    {"power", "W"},
    {"energy", "J"},
    {"clock", "MHz"},
    {"memoryClock", "MHz"},
    {"fan", "%"},
    {"throttling", ""},
}};

// What tells a GPU from the others in its machine. A text is empty if the driver does not say.
struct GpuIdentity {
  std::string name;
  uint32_t vendor = 0;
  std::string uuid;        // as in 01234567-89ab-cdef-0123-456789abcdef
  std::string pciAddress;  // as in 0000:03:00.0
};

// With neither a value nor a failure, there is nothing to say yet, as at the first reading of a rate.
struct Reading {
  double value = NAN;
  std::string failure;
};

// Reads one metric, in its unit. It may keep state, so only the sampler's thread calls it.
using Probe = std::function<Reading()>;

// The probes of one GPU, null for each metric that it lacks. With none at all, `failure` may say why.
struct Sensors {
  std::array<Probe, kMetricCount> probes;
  std::string failure;
  // How often the driver adds to its energy counter; 0 if it is always current.
  uint64_t energyStepNs = 0;
};

Sensors openNvml(const GpuIdentity& gpu);
Sensors openSysfs(const GpuIdentity& gpu);

// From the source that suits the GPU. Energy counts from its first reading, and where the GPU has only one of
// power and energy, the other is derived.
Sensors openSensors(const GpuIdentity& gpu);

// How much the readings of `total` grow in a second.
Probe rateOf(Probe total);

}  // namespace gpu_tracer::counters
