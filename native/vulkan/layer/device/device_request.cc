#include "vulkan/layer/device/device_request.h"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>

namespace gpu_tracer::layer {
namespace {

constexpr const char* kHostQueryReset = "VK_EXT_host_query_reset";
constexpr const char* kCreationFeedback = "VK_EXT_pipeline_creation_feedback";
constexpr const char* kExecutableProperties = "VK_KHR_pipeline_executable_properties";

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

// Returns the size of a structure in the pNext chain of a VkDeviceCreateInfo; 0 if it is not known.
size_t sizeOfStructure(int32_t type) {
  static constexpr std::pair<int32_t, uint32_t> kSizes[] = {
      {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
#define GPU_TRACER_STRUCTURE(name, type, bytes) {type, bytes},
#include "vulkan/layer/generated/device_structures.inc"
#undef GPU_TRACER_STRUCTURE
  };
  for (const auto& [known, bytes] : kSizes) {
    if (known == type) return bytes;
  }
  return 0;
}

}  // namespace

DeviceRequest::DeviceRequest(const LayerInstance& instance, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo& original, bool wantsStatistics)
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
  pipelineStatistics_ = wantsStatistics && offers(kExecutableProperties) && enablePipelineStatistics();
  if (pipelineStatistics_) extensions_.add(kExecutableProperties);
  creationFeedback_ = offers(kCreationFeedback);
  if (creationFeedback_) extensions_.add(kCreationFeedback);
  offersMemoryBudget_ = offers("VK_EXT_memory_budget");
  extensions_.applyTo(info_);
}

// Every driver that has the extension must have its feature.
bool DeviceRequest::enablePipelineStatistics() {
  constexpr VkStructureType kType =
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR;
  if (const auto* own =
          findInChain<VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR>(info_.pNext, kType))
    return own->pipelineExecutableInfo == VK_TRUE;
  statisticsFeature_ = {kType, const_cast<void*>(info_.pNext), VK_TRUE};
  info_.pNext = &statisticsFeature_;
  return true;
}

template <typename Struct>
Struct* DeviceRequest::copyChainUpTo(const Struct* last) {
  const void* head = nullptr;
  VkBaseInStructure* previous = nullptr;
  for (const auto* link = static_cast<const VkBaseInStructure*>(info_.pNext);; link = link->pNext) {
    const size_t bytes = sizeOfStructure(link->sType);
    if (bytes == 0) return nullptr;
    void* copy = std::memcpy(copies_.emplace_back(bytes / sizeof(uint64_t)).data(), link, bytes);
    if (previous == nullptr) head = copy;
    // NOLINTNEXTLINE(bugprone-bitwise-pointer-cast): the copies are plain bytes, and this writes into one.
    if (previous != nullptr) std::memcpy(&previous->pNext, &copy, sizeof copy);
    previous = static_cast<VkBaseInStructure*>(copy);
    if (link != static_cast<const void*>(last)) continue;
    info_.pNext = head;
    return static_cast<Struct*>(copy);
  }
}

bool DeviceRequest::enableHostQueryReset() {
  // Adding a second features structure beside the program's would be invalid. So if it has one, a changed
  // copy replaces it.
  const auto enableIn = [this](const auto* features) {
    if (features->hostQueryReset == VK_TRUE) return true;
    auto* copy = copyChainUpTo(features);
    if (copy != nullptr) copy->hostQueryReset = VK_TRUE;
    return copy != nullptr;
  };
  if (const auto* all = findInChain<VkPhysicalDeviceVulkan12Features>(
          info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
    return enableIn(all);
  }
  if (const auto* one = findInChain<VkPhysicalDeviceHostQueryResetFeatures>(
          info_.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES)) {
    return enableIn(one);
  }
  feature_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, const_cast<void*>(info_.pNext),
              VK_TRUE};
  info_.pNext = &feature_;
  return true;
}

}  // namespace gpu_tracer::layer
