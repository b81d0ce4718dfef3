// Creating and destroying devices.
#include "entry.h"

namespace sim {
namespace {

bool EnableExtensions(const Settings& settings, const VkDeviceCreateInfo& info, Device& device) {
  const std::vector<std::string> offered = DeviceExtensions(settings);
  for (uint32_t i = 0; i < info.enabledExtensionCount; ++i) {
    const char* name = info.ppEnabledExtensionNames[i];
    if (std::find(offered.begin(), offered.end(), name) == offered.end()) return false;
    device.extensions.insert(name);
  }
  return true;
}

bool EnableFeatures(const Settings& settings, const VkDeviceCreateInfo& info, Device& device) {
  constexpr auto kResetType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES;
  const auto* reset = FindInChain<VkPhysicalDeviceHostQueryResetFeatures>(info.pNext, kResetType);
  const auto* core = FindInChain<VkPhysicalDeviceVulkan12Features>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  if (reset != nullptr) {
    Require(core == nullptr, "02830: the host-query-reset features are chained beside Vulkan12Features");
    Require(FindInChain<void>(reset->pNext, kResetType) == nullptr, "a structure is chained twice");
    Require(
        device.api_version >= VK_API_VERSION_1_2 || device.extensions.count("VK_EXT_host_query_reset") != 0,
        "the host-query-reset features are chained without their extension");
  }
  device.host_query_reset = (reset != nullptr && reset->hostQueryReset == VK_TRUE) ||
                            (core != nullptr && core->hostQueryReset == VK_TRUE);
  return settings.host_query_reset || !device.host_query_reset;
}

void CreateQueues(const VkDeviceQueueCreateInfo& info, Device& device) {
  const uint32_t family = info.queueFamilyIndex;
  if (!Require(family < device.families.size() && info.queueCount <= device.families[family].queueCount,
               "a device asks for queues that the hardware lacks")) {
    return;
  }
  int64_t first_number = 0;
  for (uint32_t earlier = 0; earlier < family; ++earlier) first_number += device.families[earlier].queueCount;
  for (uint32_t index = 0; index < info.queueCount; ++index) {
    Queue& queue = *device.queues.emplace_back(std::make_unique<Queue>());
    queue.device = &device;
    queue.family = family;
    queue.index = index;
    queue.number = first_number + index;
  }
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* /*allocator*/, VkDevice* out) {
  Locked state;
  auto device = std::make_unique<Device>();
  device->api_version = std::min(From(physical).api_version, state.settings.api_version);
  device->families = state.settings.families;
  device->forks_before = state.driver.forks;
  if (!EnableExtensions(state.settings, *info, *device)) return VK_ERROR_EXTENSION_NOT_PRESENT;
  if (!EnableFeatures(state.settings, *info, *device)) return VK_ERROR_FEATURE_NOT_PRESENT;
  for (uint32_t i = 0; i < info->queueCreateInfoCount; ++i) CreateQueues(info->pQueueCreateInfos[i], *device);
  if (FindInChain<void>(info->pNext, kFutureStructure) != nullptr) ++state.driver.counts["futureStructures"];
  state.driver.ArmExitHandler("device");
  *out = reinterpret_cast<VkDevice>(device.get());
  state.driver.devices.push_back(std::move(device));
  return VK_SUCCESS;
}

void DestroyDevice(VkDevice handle, const VkAllocationCallbacks* /*allocator*/) {
  Device& device = From(handle);
  {
    const Locked state;
    for (const auto& queue : device.queues) {
      Require(queue->batches.empty() || state.settings.device_lost,
              "a device is destroyed with work pending");
    }
    Require(device.query_pools.all().empty(), "a query pool is leaked at vkDestroyDevice");
    Require(device.command_pools.all().empty(), "a command pool is leaked at vkDestroyDevice");
    Require(device.memories.all().empty(), "memory is leaked at vkDestroyDevice");
    Require(device.fences.all().empty(), "a fence is leaked at vkDestroyDevice");
    Require(device.semaphores.all().empty(), "a semaphore is leaked at vkDestroyDevice");
    device.destroyed = true;
    device.changed.notify_all();
  }
  for (const auto& queue : device.queues) {
    if (queue->thread.joinable()) queue->thread.join();
  }
}

void GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue* out) {
  *out = VK_NULL_HANDLE;
  for (const auto& queue : From(device).queues) {
    if (queue->family == family && queue->index == index) *out = reinterpret_cast<VkQueue>(queue.get());
  }
  Require(*out != VK_NULL_HANDLE, "vkGetDeviceQueue names a queue that the device was not created with");
}

void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* out) {
  GetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, out);
}

}  // namespace

void AddDeviceCommands(Entries& entries) {
  entries.Add<CreateDevice>("vkCreateDevice");
  entries.Add<DestroyDevice>("vkDestroyDevice");
  entries.Add<GetDeviceQueue>("vkGetDeviceQueue");
  entries.Add<GetDeviceQueue2>("vkGetDeviceQueue2", VK_API_VERSION_1_1);
}

}  // namespace sim
