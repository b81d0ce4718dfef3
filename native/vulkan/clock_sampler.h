#pragma once

#include <mutex>
#include <optional>

#include "platform/platform.h"
#include "trace/record_bus.h"
#include "vulkan/device_table.h"

namespace gpu_tracer {

// The host clock to calibrate a device against.
struct TimeDomains {
  // false: the device's clock cannot be read from the host at all.
  bool device = false;
  // Null if the driver offers no host clock that we can read. The host's clock is then read before and after
  // the call.
  const platform::HostDomain* host = nullptr;
};

TimeDomains findTimeDomains(PFN_vkGetInstanceProcAddr getProcAddr, VkInstance instance,
                            VkPhysicalDevice physical, bool khr);

// Now and then reads a device's clock together with the host's, and publishes the pair. The decoder fits a
// line to these samples.
//
// Owned by the Device. Any thread.
class ClockSampler {
 public:
  ClockSampler(const DeviceTable& vk, TimeDomains domains, double periodNs, RecordBus& bus, Origin origin)
      : vk_(vk), domains_(domains), periodNs_(periodNs), bus_(bus), origin_(origin) {}

  bool available() const { return vk_.vkGetCalibratedTimestamps != nullptr && domains_.device; }

  // Publishes a sample, unless the last is recent enough to place work that has finished by now. The first
  // sample that shows the driver's period to be wrong is followed by enough to measure it, which takes 60 ms.
  void sampleIfDue();

 private:
  struct Sample {
    uint64_t ticks;
    uint64_t hostNs;
    uint64_t errorNs;
  };

  std::optional<Sample> publishSample();
  std::optional<Sample> read() const;
  bool fitsPeriod(const Sample& earlier, const Sample& later) const;

  const DeviceTable& vk_;
  const TimeDomains domains_;
  // The nanoseconds for each tick, as the driver reports them.
  const double periodNs_;
  RecordBus& bus_;
  const Origin origin_;
  std::mutex mutex_;
  uint64_t firstNs_ = 0;
  uint64_t lastNs_ = 0;
  // The first sample, against which the period is checked. Empty before there is one, and once the check is
  // over.
  std::optional<Sample> reference_;
  bool sampled_ = false;
  // A sample whose error is no larger than this needs no second try.
  uint64_t goodErrorNs_ = 0;
};

}  // namespace gpu_tracer
