#pragma once

#include <string>
#include <vector>

#include "counters/sensors.h"
#include "trace/record_writer.h"

namespace gpu_tracer::counters {

// Turns the sensor readings of one device's GPU into records. A metric that is missing or that fails is
// reported once, and does not affect the others. One that fails is tried again each time.
//
// Owned by the Sampler, and used on its thread alone.
class CounterReader {
 public:
  // What one reading has to publish, in this order.
  struct Records {
    Bytes definitions;
    Bytes samples;
    std::vector<std::string> warnings;
  };

  CounterReader(uint32_t device, GpuIdentity gpu);

  // Reads the given set of metrics. The driver may be slow to answer, especially the first time.
  Records read(uint32_t metrics);

 private:
  struct State {
    bool defined = false;
    bool reported = false;
  };

  void sample(Metric metric, Records& out);

  const uint32_t device_;
  const GpuIdentity gpu_;
  bool opened_ = false;
  Sensors sensors_;
  std::array<State, kMetricCount> states_;
};

}  // namespace gpu_tracer::counters
