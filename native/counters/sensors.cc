#include "counters/sensors.h"

#include <algorithm>
#include <utility>

#include "platform/platform.h"

namespace gpu_tracer::counters {
namespace {

constexpr uint32_t kAmd = 0x1002;
constexpr uint32_t kIntel = 0x8086;
// Over less time than this, the steps in which a driver updates a total would show as spikes of its rate.
constexpr double kMinRateSeconds = 0.02;

double nowSeconds() { return static_cast<double>(platform::hostNs()) / 1e9; }

// Turns a running total into its growth since the first reading. If the total falls it has been reset, and
// what it gained just before the reset is unknown.
Probe growthOf(Probe total) {
  return [total = std::move(total), last = double{NAN}, sum = 0.0]() mutable {
    Reading reading = total();
    if (std::isnan(reading.value)) return reading;
    if (reading.value > last) sum += reading.value - last;
    last = std::exchange(reading.value, sum);
    return reading;
  };
}

// Turns a rate into its sum over time. It adds nothing for the time around a failed reading, rather than
// guess.
Probe integralOf(Probe rate) {
  return [rate = std::move(rate), last = double{NAN}, lastSeconds = 0.0, sum = 0.0]() mutable {
    Reading reading = rate();
    const double seconds = nowSeconds();
    const double step = (last + reading.value) / 2 * (seconds - std::exchange(lastSeconds, seconds));
    if (!std::isnan(step)) sum += step;
    last = reading.value;
    if (!std::isnan(last)) reading.value = sum;
    return reading;
  };
}

}  // namespace

Probe rateOf(Probe total) {
  return [total = std::move(total), last = double{NAN}, lastSeconds = 0.0]() mutable {
    const double seconds = nowSeconds();
    if (seconds - lastSeconds < kMinRateSeconds) return Reading{};
    Reading reading = total();
    const double growth = reading.value - std::exchange(last, reading.value);
    reading.value = growth >= 0 ? growth / (seconds - lastSeconds) : NAN;
    lastSeconds = seconds;
    return reading;
  };
}

std::string formatUuid(const uint8_t (&bytes)[kUuidBytes]) {
  if (std::all_of(std::begin(bytes), std::end(bytes), [](uint8_t byte) { return byte == 0; })) return {};
  constexpr const char* kDigits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < kUuidBytes; i++) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += {kDigits[bytes[i] >> 4], kDigits[bytes[i] & 15]};
  }
  return text;
}

Sensors openSensors(const GpuIdentity& gpu) {
  // NVML is asked about a vendor that we do not know, because a driver may wrap NVIDIA's.
  const bool inSysfs = gpu.vendor == kAmd || gpu.vendor == kIntel;
  Sensors sensors = inSysfs ? openSysfs(gpu) : openNvml(gpu);
  if (!inSysfs && gpu.vendor != kNvidia && !sensors.failure.empty())
    sensors.failure = "only the GPUs of NVIDIA, AMD and Intel can be read";

  Probe& power = sensors.probes[kPower];
  Probe& energy = sensors.probes[kEnergy];
  if (energy) {
    if (!power) power = rateOf(energy);
    energy = growthOf(energy);
  } else if (power) {
    energy = integralOf(power);
  }
  return sensors;
}

}  // namespace gpu_tracer::counters
