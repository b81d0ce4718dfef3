// The Vulkan program behind `gpu-tracer doctor`. It goes through the system's loader, as any program would.

#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "vulkan/device_table.h"

namespace gpu_tracer::doctor {

struct Gpu {
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  std::string driver;  // may be empty
  std::vector<VkQueueFamilyProperties> families;
  std::vector<std::string> extensions;
};

// Work ran between these two readings of the host's clock.
struct Trial {
  uint32_t family;
  uint64_t beforeNs;
  uint64_t afterNs;
};

// Creates a Vulkan instance, lists its GPUs and runs work on one. It destroys nothing, so it is for a process
// that ends soon after. One thread. A Vulkan call that fails throws std::runtime_error, with the command and
// its result.
class GpuCheck {
 public:
  GpuCheck();

  uint32_t loaderVersion() const { return loaderVersion_; }
  const std::vector<Gpu>& gpus() const { return gpus_; }

  // Creates a device, and fills a buffer once on each family that can.
  std::vector<Trial> exercise(const Gpu& gpu) const;

 private:
  template <typename Pfn>
  Pfn command(const char* name) const;
  Gpu describe(VkPhysicalDevice handle) const;
  VkDevice createDevice(const Gpu& gpu, const std::vector<Trial>& trials) const;
  VkBuffer createBuffer(VkDevice device) const;
  void fill(VkDevice device, VkBuffer buffer, Trial& trial) const;

  PFN_vkGetInstanceProcAddr getProcAddr_ = nullptr;
  VkInstance instance_ = VK_NULL_HANDLE;
  uint32_t loaderVersion_ = VK_API_VERSION_1_0;
  std::vector<Gpu> gpus_;
};

}  // namespace gpu_tracer::doctor
