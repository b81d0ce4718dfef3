#include "counters/counter_reader.h"

#include <utility>

#include "platform/platform.h"

namespace gpu_tracer::counters {

CounterReader::CounterReader(uint32_t device, GpuIdentity gpu) : device_(device), gpu_(std::move(gpu)) {}

CounterReader::Records CounterReader::read(uint32_t metrics) {
  Records out;
  if (!std::exchange(opened_, true)) {
    sensors_ = openSensors(gpu_);
    if (!sensors_.failure.empty())
      out.warnings.push_back(gpu_.name + " has no counters: " + sensors_.failure + ".");
  }
  if (!sensors_.failure.empty()) return out;

  std::string missing;
  for (uint8_t metric = 0; metric < kMetricCount; metric++) {
    if ((metrics >> metric & 1) == 0) continue;
    if (sensors_.probes[metric]) {
      sample(static_cast<Metric>(metric), out);
    } else if (!std::exchange(states_[metric].reported, true)) {
      missing.append(missing.empty() ? "" : ", ").append(kMetrics[metric].name);
    }
  }
  if (!missing.empty())
    out.warnings.push_back("Counters that are unsupported on " + gpu_.name + ": " + missing + ".");
  return out;
}

void CounterReader::sample(Metric metric, Records& out) {
  const auto [name, unit] = kMetrics[metric];
  State& state = states_[metric];
  const Reading reading = sensors_.probes[metric]();
  if (!reading.failure.empty() && !std::exchange(state.reported, true)) {
    out.warnings.push_back("The counter \"" + std::string(name) + "\" of " + gpu_.name +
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
        .number(metric == kEnergy ? sensors_.energyStepNs : 0);
  }
  RecordWriter(out.samples, RecordType::kCounterSample)
      .number(id)
      .uint64(platform::hostNs())
      .float64(reading.value);
}

}  // namespace gpu_tracer::counters
