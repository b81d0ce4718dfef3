// Instances, and what the physical device says of itself.
#include "entry.h"

namespace sim {
namespace {

VkResult EnumerateNames(const std::vector<std::string>& names, uint32_t* count, VkExtensionProperties* out) {
  std::vector<VkExtensionProperties> extensions;
  for (const std::string& name : names) {
    VkExtensionProperties& extension = extensions.emplace_back();
    name.copy(extension.extensionName, sizeof extension.extensionName - 1);
    extension.specVersion = 1;
  }
  return Enumerate(extensions, count, out);
}

VkResult EnumerateInstanceExtensions(const char* /*layer*/, uint32_t* count, VkExtensionProperties* out) {
  return EnumerateNames({"VK_KHR_get_physical_device_properties2", "VK_EXT_debug_utils"}, count, out);
}

VkResult EnumerateDeviceExtensions(VkPhysicalDevice /*physical*/, const char* /*layer*/, uint32_t* count,
                                   VkExtensionProperties* out) {
  return EnumerateNames(DeviceExtensions(Locked().settings), count, out);
}

VkResult EnumerateInstanceVersion(uint32_t* version) {
  *version = VK_API_VERSION_1_3;
  return VK_SUCCESS;
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* /*allocator*/,
                        VkInstance* out) {
  auto* instance = new Instance;
  instance->physical.instance = instance;
  if (info->pApplicationInfo != nullptr) {
    instance->api_version = std::max(instance->api_version, info->pApplicationInfo->apiVersion);
  }
  Locked().driver.ArmExitHandler("instance");
  *out = reinterpret_cast<VkInstance>(instance);
  return VK_SUCCESS;
}

void DestroyInstance(VkInstance instance, const VkAllocationCallbacks* /*allocator*/) {
  delete &From(instance);
}

VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* out) {
  return Enumerate({reinterpret_cast<VkPhysicalDevice>(&From(instance).physical)}, count, out);
}

void GetProperties(VkPhysicalDevice /*physical*/, VkPhysicalDeviceProperties* out) {
  const Locked state;
  *out = {};
  out->apiVersion = state.settings.api_version;
  out->driverVersion = 1;
  out->vendorID = state.settings.vendor;
  out->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  state.settings.name.copy(out->deviceName, sizeof out->deviceName - 1);
  // The validation layer checks calls against these.
  out->limits.maxMemoryAllocationCount = 4096;
  out->limits.maxStorageBufferRange = 1 << 27;
  out->limits.maxBoundDescriptorSets = 4;
  out->limits.maxPerStageResources = 4;
  out->limits.maxPerStageDescriptorStorageBuffers = 4;
  out->limits.maxDescriptorSetStorageBuffers = 4;
  out->limits.maxComputeWorkGroupInvocations = 128;
  for (size_t axis = 0; axis < 3; axis++) {
    out->limits.maxComputeWorkGroupSize[axis] = 64;
    out->limits.maxComputeWorkGroupCount[axis] = UINT32_MAX;
  }
  out->limits.timestampComputeAndGraphics = VK_TRUE;
  out->limits.timestampPeriod =
      state.settings.reported_period.value_or(static_cast<float>(state.settings.clock.PeriodNs()));
}

void GetProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* out) {
  GetProperties(physical, &out->properties);
  const Locked state;
  for (auto* link = static_cast<VkBaseOutStructure*>(out->pNext); link != nullptr; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES) {
      std::fill_n(reinterpret_cast<VkPhysicalDeviceIDProperties*>(link)->deviceUUID, VK_UUID_SIZE,
                  static_cast<uint8_t>(state.settings.uuid_byte));
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT) {
      *reinterpret_cast<VkPhysicalDevicePCIBusInfoPropertiesEXT*>(link) = {
          link->sType, link->pNext, 0, static_cast<uint32_t>(state.settings.pci_bus), 0, 0};
    }
  }
}

void GetFeatures(VkPhysicalDevice /*physical*/, VkPhysicalDeviceFeatures* out) { *out = {}; }

void GetFeatures2(VkPhysicalDevice /*physical*/, VkPhysicalDeviceFeatures2* out) {
  const VkBool32 host_query_reset = Locked().settings.host_query_reset ? VK_TRUE : VK_FALSE;
  out->features = {};
  for (auto* link = static_cast<VkBaseOutStructure*>(out->pNext); link != nullptr; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES) {
      reinterpret_cast<VkPhysicalDeviceHostQueryResetFeatures*>(link)->hostQueryReset = host_query_reset;
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
      reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(link)->hostQueryReset = host_query_reset;
    }
  }
}

void GetFamilies(VkPhysicalDevice /*physical*/, uint32_t* count, VkQueueFamilyProperties* out) {
  Enumerate(Locked().settings.families, count, out);
}

void GetFamilies2(VkPhysicalDevice /*physical*/, uint32_t* count, VkQueueFamilyProperties2* out) {
  const Locked state;
  const auto size = static_cast<uint32_t>(state.settings.families.size());
  *count = out == nullptr ? size : std::min(*count, size);
  for (uint32_t i = 0; out != nullptr && i < *count; ++i)
    out[i].queueFamilyProperties = state.settings.families[i];
}

void GetMemoryProperties(VkPhysicalDevice /*physical*/, VkPhysicalDeviceMemoryProperties* out) {
  *out = {};
  out->memoryTypeCount = 1;
  out->memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                                      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  out->memoryHeapCount = 1;
  out->memoryHeaps[0].size = VkDeviceSize{1} << 32;
}

// The loader refuses a driver without these three, though this one has no formats or images.
void GetFormatProperties(VkPhysicalDevice /*physical*/, VkFormat /*format*/, VkFormatProperties* out) {
  *out = {};
}

VkResult GetImageFormatProperties(VkPhysicalDevice /*physical*/) { return VK_ERROR_FORMAT_NOT_SUPPORTED; }

void GetSparseProperties(VkPhysicalDevice /*physical*/, VkFormat /*format*/, VkImageType /*type*/,
                         VkSampleCountFlagBits /*samples*/, VkImageUsageFlags /*usage*/,
                         VkImageTiling /*tiling*/, uint32_t* count, VkSparseImageFormatProperties* /*out*/) {
  *count = 0;
}

}  // namespace

std::vector<std::string> DeviceExtensions(const Settings& settings) {
  std::vector<std::string> names = {
      "VK_KHR_swapchain",          "VK_KHR_synchronization2", "VK_KHR_dynamic_rendering",
      "VK_KHR_timeline_semaphore", "VK_KHR_video_queue",      "VK_KHR_external_fence_fd",
      "VK_KHR_performance_query",  "VK_EXT_shader_object",    "VK_QCOM_tile_shading",
      kAnyCommandExtension,        kFutureExtension,          kStatisticsExtension};
  if (settings.host_query_reset) names.emplace_back("VK_EXT_host_query_reset");
  if (settings.pci_bus >= 0) names.emplace_back("VK_EXT_pci_bus_info");
  for (const std::string& suffix : settings.calibration)
    names.push_back("VK_" + suffix + "_calibrated_timestamps");
  return names;
}

void AddInstanceCommands(Entries& entries) {
  constexpr const char* kProperties2 = "VK_KHR_get_physical_device_properties2";
  entries.Add<EnumerateInstanceExtensions>("vkEnumerateInstanceExtensionProperties");
  entries.Add<EnumerateDeviceExtensions>("vkEnumerateDeviceExtensionProperties");
  entries.Add<EnumerateInstanceVersion>("vkEnumerateInstanceVersion");
  entries.Add<CreateInstance>("vkCreateInstance");
  entries.Add<DestroyInstance>("vkDestroyInstance");
  entries.Add<EnumeratePhysicalDevices>("vkEnumeratePhysicalDevices");
  entries.Add<GetProperties>("vkGetPhysicalDeviceProperties");
  entries.AddPromoted<GetProperties2>("vkGetPhysicalDeviceProperties2", VK_API_VERSION_1_1, kProperties2);
  entries.Add<GetFeatures>("vkGetPhysicalDeviceFeatures");
  entries.AddPromoted<GetFeatures2>("vkGetPhysicalDeviceFeatures2", VK_API_VERSION_1_1, kProperties2);
  entries.Add<GetFamilies>("vkGetPhysicalDeviceQueueFamilyProperties");
  entries.AddPromoted<GetFamilies2>("vkGetPhysicalDeviceQueueFamilyProperties2", VK_API_VERSION_1_1,
                                    kProperties2);
  entries.Add<GetMemoryProperties>("vkGetPhysicalDeviceMemoryProperties");
  entries.Add<GetFormatProperties>("vkGetPhysicalDeviceFormatProperties");
  entries.Add<GetImageFormatProperties>("vkGetPhysicalDeviceImageFormatProperties");
  entries.Add<GetSparseProperties>("vkGetPhysicalDeviceSparseImageFormatProperties");
}

}  // namespace sim
