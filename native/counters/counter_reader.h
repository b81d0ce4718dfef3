#pragma once

#include <string>
#include <vector>

#include "counters/sensors.h"
#include "trace/record_writer.h"

namespace gpu_tracer::counters {

// Turns the readings of one device's GPU into records. Each metric stands alone: one that is missing or that
// fails is reported once, and one that fails is tried again each time.
//
// Owned by the sampler, and used on its thread alone.
class CounterReader {
 public:
  // What one reading has to publish, in this order.
  struct Records {
    Bytes definitions;
    Bytes samples;
    std::vector<std::string> warnings;
  };

  CounterReader(uint32_t device, GpuIdentity gpu);

  // It may take as long as the driver likes, above all the first time.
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
