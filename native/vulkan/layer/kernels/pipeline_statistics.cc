#include "vulkan/layer/kernels/pipeline_statistics.h"

#include <string>
#include <string_view>
#include <vector>

namespace gpu_tracer::layer {
namespace {

// VkPipelineCreateFlags2CreateInfo replaces the flags that we could add to. With VkPipelineBinaryInfoKHR, or
// with libraries, the flags must match those of objects that were made earlier.
constexpr int32_t kFlags2Type = 1000470005;
constexpr int32_t kBinaryInfoType = 1000483002;

// Calls a command that fills an array of structures, first for its length. Returns none if that fails.
template <typename Item, typename List>
std::vector<Item> listAll(VkStructureType type, List list) {
  uint32_t count = 0;
  if (list(&count, nullptr) != VK_SUCCESS) return {};
  std::vector<Item> items(count, structure<Item>(type));
  items.resize(count > 0 && list(&count, items.data()) >= VK_SUCCESS ? count : 0);
  return items;
}

double valueOf(const VkPipelineExecutableStatisticKHR& statistic, bool hasBadHighBits) {
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
      return statistic.value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
      return static_cast<double>(statistic.value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
      return static_cast<double>(hasBadHighBits ? statistic.value.u64 & UINT32_MAX : statistic.value.u64);
    default:
      return statistic.value.f64;
  }
}

}  // namespace

void PipelineStatistics::enable(const Device& device) {
  device_ = device.table().device;
  const PFN_vkGetDeviceProcAddr get = device.handles().getDeviceProcAddr;
  getExecutables_ = lookUp<PFN_vkGetPipelineExecutablePropertiesKHR>(
      get, device_, {"vkGetPipelineExecutablePropertiesKHR"});
  getStatistics_ = lookUp<PFN_vkGetPipelineExecutableStatisticsKHR>(get, device_,
                                                                    {"vkGetPipelineExecutableStatisticsKHR"});
  hasBadHighBits_ = device.traits().statisticsHaveBadHighBits;
}

VkPipelineCreateFlags PipelineStatistics::captureFlag(VkPipelineCreateFlags flags, const void* chain) const {
  // The flag may make the driver miss its cache, and a pipeline that must come from the cache would then
  // fail.
  constexpr VkPipelineCreateFlags kUnsafe =
      VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  if (getExecutables_ == nullptr || getStatistics_ == nullptr || (flags & kUnsafe) != 0) return 0;
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr; link = link->pNext) {
    const int32_t type = link->sType;
    if (type == kFlags2Type || type == kBinaryInfoType ||
        type == VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR)
      return 0;
  }
  return VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
}

void PipelineStatistics::addTo(KernelFacts& facts, VkPipeline pipeline) const {
  const VkPipelineInfoKHR whole{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline};
  const auto executables = listAll<VkPipelineExecutablePropertiesKHR>(
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR,
      [&](uint32_t* count, VkPipelineExecutablePropertiesKHR* out) {
        return getExecutables_(device_, &whole, count, out);
      });
  for (uint32_t index = 0; index < executables.size(); index++) {
    const VkPipelineExecutableInfoKHR part{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline,
                                           index};
    const auto statistics = listAll<VkPipelineExecutableStatisticKHR>(
        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR,
        [&](uint32_t* count, VkPipelineExecutableStatisticKHR* out) {
          return getStatistics_(device_, &part, count, out);
        });
    const std::string prefix = executables.size() > 1 ? std::string(executables[index].name) + ": " : "";
    for (const VkPipelineExecutableStatisticKHR& each : statistics) {
      facts.numbers.emplace_back("statistic:" + prefix + each.name, valueOf(each, hasBadHighBits_));
      facts.texts.emplace_back("description:" + prefix + each.name, each.description);
    }
  }
}

}  // namespace gpu_tracer::layer
