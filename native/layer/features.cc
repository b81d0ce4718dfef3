#include "layer/features.h"

#include <algorithm>

namespace gpu_tracer::layer {
namespace {

constexpr const char* kHostQueryReset = "VK_EXT_host_query_reset";

std::vector<VkExtensionProperties> offeredExtensions(const LayerInstance& instance,
                                                     VkPhysicalDevice physical) {
  const auto list = lookUp<PFN_vkEnumerateDeviceExtensionProperties>(
      instance.getProcAddr, instance.handle, {"vkEnumerateDeviceExtensionProperties"});
  uint32_t count = 0;
  if (list == nullptr || list(physical, nullptr, &count, nullptr) != VK_SUCCESS) return {};
  std::vector<VkExtensionProperties> offered(count);
  if (list(physical, nullptr, &count, offered.data()) < VK_SUCCESS) return {};
  offered.resize(count);
  return offered;
}

// Whether host query reset can be had without its extension, as part of Vulkan 1.2.
bool hasCoreHostQueryReset(const LayerInstance& instance, VkPhysicalDevice physical) {
  VkPhysicalDeviceProperties properties{};
  lookUp<PFN_vkGetPhysicalDeviceProperties>(instance.getProcAddr, instance.handle,
                                            {"vkGetPhysicalDeviceProperties"})(physical, &properties);
  if (std::min(instance.apiVersion, properties.apiVersion) < VK_API_VERSION_1_2) return false;
  auto feature = structure<VkPhysicalDeviceHostQueryResetFeatures>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
  auto features = structure<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  features.pNext = &feature;
  lookUp<PFN_vkGetPhysicalDeviceFeatures2>(instance.getProcAddr, instance.handle,
                                           {"vkGetPhysicalDeviceFeatures2"})(physical, &features);
  return feature.hostQueryReset == VK_TRUE;
}

}  // namespace

DeviceRequest::DeviceRequest(const LayerInstance& instance, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo& original)
    : info_(original), extensions_(original.ppEnabledExtensionNames, original.enabledExtensionCount) {
  if (!instance.hasProperties2) return;
  const std::vector<VkExtensionProperties> offered = offeredExtensions(instance, physical);
  const auto offers = [&](std::string_view name) {
    return std::any_of(offered.begin(), offered.end(),
                       [&](const auto& each) { return name == each.extensionName; });
  };

  const bool byExtension = offers(kHostQueryReset);
  hostQueryReset_ = (byExtension || hasCoreHostQueryReset(instance, physical)) && enableHostQueryReset();
  if (hostQueryReset_ && byExtension) extensions_.add(kHostQueryReset);

  // The older name comes first: every loader and layer that knows the newer one knows it too.
  for (const char* name : {"VK_EXT_calibrated_timestamps", "VK_KHR_calibrated_timestamps"}) {
    if (calibratedTimestamps_ || !offers(name)) continue;
    extensions_.add(name);
    calibratedTimestamps_ = true;
  }
  extensions_.applyTo(info_);
}

DeviceRequest::~DeviceRequest() {
  if (patched_ != nullptr) platform::tryStore(patched_, VK_FALSE);
}

bool DeviceRequest::enableHostQueryReset() {
  const VkBool32* flag = nullptr;
  if (const auto* all = findInChain<VkPhysicalDeviceVulkan12Features>(
          info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
    flag = &all->hostQueryReset;
  } else if (const auto* one = findInChain<VkPhysicalDeviceHostQueryResetFeatures>(
                 info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES)) {
    flag = &one->hostQueryReset;
  }
  if (flag == nullptr) {
    feature_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, const_cast<void*>(info_.pNext),
                VK_TRUE};
    info_.pNext = &feature_;
    return true;
  }
  // A second structure beside the program's is invalid, and the chain cannot be copied: it may hold
  // structures of sizes that we do not know.
  if (*flag == VK_FALSE && platform::tryStore(flag, VK_TRUE)) patched_ = flag;
  return *flag == VK_TRUE;
}

}  // namespace gpu_tracer::layer
