#pragma once

#include <vector>

#include "vulkan/device.h"

namespace gpu_tracer::layer {

// Adds a queue of the tracer's own to each compute family that the program asks for, on which to measure what
// a timestamp costs there. It borrows the program's request, and never writes to it.
//
//   SpareQueues spare(handles, request);
//   vkCreateDevice(physical, &spare.info(), ...);
//   spare.measure(device);
class SpareQueues {
 public:
  SpareQueues(const DeviceHandles& handles, const VkDeviceCreateInfo& request);
  SpareQueues(const SpareQueues&) = delete;
  SpareQueues& operator=(const SpareQueues&) = delete;
  ~SpareQueues() = default;

  bool empty() const { return added_.empty(); }
  const VkDeviceCreateInfo& info() const { return info_; }
  // Says that the device was created without them after all.
  void noteRefusal();
  // Tells the device the cost in each of the program's families, or why it is unknown.
  void measure(Device& device) const;

 private:
  struct Added {
    uint32_t family;
    // Those of the program's queues, and last that of ours.
    std::vector<float> priorities;
  };

  VkDeviceCreateInfo info_;
  std::vector<VkDeviceQueueCreateInfo> queues_;
  std::vector<Added> added_;
  // Why the cost is unknown in the other families.
  const char* cause_ = "the program uses every queue of that family, or the family runs no dispatches";
};

}  // namespace gpu_tracer::layer
