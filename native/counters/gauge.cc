#include "counters/gauge.h"

#include <utility>

#include "platform/platform.h"

namespace gpu_tracer::counters {

Gauge::Gauge(uint32_t device, std::string deviceName, GpuIdentity gpu)
    : device_(device), deviceName_(std::move(deviceName)), gpu_(std::move(gpu)) {}

Gauge::Records Gauge::read(uint32_t metrics) {
  Records out;
  if (!std::exchange(opened_, true)) {
    source_ = openSource(gpu_);
    if (!source_.failure.empty())
      out.warnings.push_back(deviceName_ + " has no counters: " + source_.failure + ".");
  }
  if (!source_.failure.empty()) return out;

  std::string missing;
  for (uint8_t metric = 0; metric < kMetricCount; metric++) {
    if ((metrics >> metric & 1) == 0) continue;
    if (source_.probes[metric]) {
      sample(static_cast<Metric>(metric), out);
    } else if (!std::exchange(states_[metric].reported, true)) {
      missing.append(missing.empty() ? "" : ", ").append(kMetrics[metric].name);
    }
  }
  if (!missing.empty())
    out.warnings.push_back("Counters that are unsupported on " + deviceName_ + ": " + missing + ".");
  return out;
}

void Gauge::sample(Metric metric, Records& out) {
  const auto [name, unit] = kMetrics[metric];
  State& state = states_[metric];
  const Reading reading = source_.probes[metric]();
  if (!reading.failure.empty() && !std::exchange(state.reported, true)) {
    out.warnings.push_back("The counter \"" + std::string(name) + "\" of " + deviceName_ +
                           " cannot be read, and has no samples while that lasts: " + reading.failure + ".");
  }
  if (std::isnan(reading.value)) return;

  const uint64_t id = uint64_t{device_} * kMetricCount + metric;
  if (!std::exchange(state.defined, true)) {
    RecordWriter(out.definitions, RecordType::kCounter)
        .number(id)
        .number(device_)
        .text(name)
        .text(unit)
        .text(gpu_.pciAddress.empty() ? gpu_.uuid : gpu_.pciAddress)
        .number(metric == kEnergy ? source_.energyStepNs : 0);
  }
  RecordWriter(out.samples, RecordType::kCounterSample)
      .number(id)
      .uint64(platform::hostNs())
      .float64(reading.value);
}

}  // namespace gpu_tracer::counters
