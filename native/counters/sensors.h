// The sensors of a GPU, whichever vendor's library or files they are read from.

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

// What tells a GPU from the others in its machine. A string is empty if the driver does not report it.
struct GpuIdentity {
  std::string name;
  uint32_t vendor = 0;
  std::string uuid;        // as in 01234567-89ab-cdef-0123-456789abcdef
  std::string pciAddress;  // as in 0000:03:00.0
};

constexpr uint32_t kNvidia = 0x10de;

constexpr size_t kUuidBytes = 16;
// Empty if all the bytes are 0.
std::string formatUuid(const uint8_t (&bytes)[kUuidBytes]);

// A value, or why there is none. Both are missing if it is too early for a value, as at the first reading of
// a rate.
struct Reading {
  double value = NAN;
  std::string failure;
};

// Reads one metric, in its unit. It may keep state, so only the sampler's thread calls it.
using Probe = std::function<Reading()>;

// The probes of one GPU, null for each metric that it lacks. If it has none at all, `failure` may say why.
struct Sensors {
  std::array<Probe, kMetricCount> probes;
  std::string failure;
  // How often the driver adds to its energy counter; 0 if it is always current.
  uint64_t energyStepNs = 0;
};

Sensors openNvml(const GpuIdentity& gpu);
Sensors openSysfs(const GpuIdentity& gpu);

// Opens whichever of the two suits the GPU. Energy counts from its first reading. If the GPU reports only one
// of power and energy, the other is derived from it.
Sensors openSensors(const GpuIdentity& gpu);

// How much the readings of `total` grow in a second.
Probe rateOf(Probe total);

}  // namespace gpu_tracer::counters
