#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "vulkan/layer/objects.h"

namespace gpu_tracer::layer {

// A list of extension names that can grow. It borrows the strings.
class Extensions {
 public:
  Extensions(const char* const* names, uint32_t count) : names_(names, names + count) {}

  bool has(std::string_view name) const { return std::count(names_.begin(), names_.end(), name) > 0; }
  void add(const char* name) {
    if (!has(name)) names_.push_back(name);
  }
  // Points a VkInstanceCreateInfo or a VkDeviceCreateInfo at this list.
  template <typename Info>
  void applyTo(Info& info) const {
    info.enabledExtensionCount = static_cast<uint32_t>(names_.size());
    info.ppEnabledExtensionNames = names_.data();
  }

 private:
  std::vector<const char*> names_;
};

// The program's request for a device, with host query reset, calibrated timestamps, creation feedback and
// pipeline statistics added where they are offered. It borrows the original, and never writes to it. For the
// thread that creates the device.
class DeviceRequest {
 public:
  DeviceRequest(const LayerInstance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& original,
                bool wantsStatistics);
  DeviceRequest(const DeviceRequest&) = delete;
  DeviceRequest& operator=(const DeviceRequest&) = delete;
  ~DeviceRequest() = default;

  const VkDeviceCreateInfo& info() const { return info_; }
  bool hostQueryReset() const { return hostQueryReset_; }
  bool pipelineStatistics() const { return pipelineStatistics_; }
  bool calibratedTimestamps() const { return calibratedTimestamps_; }
  bool creationFeedback() const { return creationFeedback_; }
  // Asking for the budget needs only that its extension is offered, so it is not added.
  bool offersMemoryBudget() const { return offersMemoryBudget_; }

 private:
  bool enableHostQueryReset();
  bool enablePipelineStatistics();
  // Replaces the pNext chain, up to and including `last`, by a copy, and returns the copy of `last`. Returns
  // null if a structure before it has an unknown size.
  template <typename Struct>
  Struct* copyChainUpTo(const Struct* last);

  VkDeviceCreateInfo info_;
  Extensions extensions_;
  VkPhysicalDeviceHostQueryResetFeatures feature_{};
  // Copies of the first structures in the program's chain.
  std::vector<std::vector<uint64_t>> copies_;
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statisticsFeature_{};
  bool pipelineStatistics_ = false;
  bool hostQueryReset_ = false;
  bool calibratedTimestamps_ = false;
  bool creationFeedback_ = false;
  bool offersMemoryBudget_ = false;
};

}  // namespace gpu_tracer::layer
