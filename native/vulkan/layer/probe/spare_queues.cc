#include "vulkan/layer/probe/spare_queues.h"

#include "vulkan/layer/probe/timestamp_probe.h"

namespace gpu_tracer::layer {

SpareQueues::SpareQueues(const DeviceHandles& handles, const VkDeviceCreateInfo& request)
    : info_(request),
      queues_(request.pQueueCreateInfos, request.pQueueCreateInfos + request.queueCreateInfoCount) {
  VkPhysicalDeviceProperties properties{};
  describe<PFN_vkGetPhysicalDeviceProperties>(handles, "vkGetPhysicalDeviceProperties", &properties);
  if (!traitsOf(properties).hasMeasurableTimestamps) {
    cause_ = "it is measured only on GPUs of AMD, Intel and NVIDIA";
    return;
  }
  const std::vector<VkQueueFamilyProperties> families = familiesOf(handles);
  const size_t count = families.size();

  // A family may be listed twice, with different flags.
  std::vector<uint32_t> used(count);
  for (const VkDeviceQueueCreateInfo& each : queues_) {
    if (each.queueFamilyIndex < count) used[each.queueFamilyIndex] += each.queueCount;
  }
  added_.reserve(queues_.size());
  for (VkDeviceQueueCreateInfo& each : queues_) {
    const uint32_t index = each.queueFamilyIndex;
    if (index >= count || each.flags != 0 || used[index] >= families[index].queueCount) continue;
    if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0 || families[index].timestampValidBits == 0)
      continue;
    added_.push_back({index, {each.pQueuePriorities, each.pQueuePriorities + each.queueCount}});
    std::vector<float>& priorities = added_.back().priorities;
    priorities.push_back(priorities.empty() ? 0 : priorities.front());
    each.pQueuePriorities = priorities.data();
    each.queueCount++;
  }
  info_.pQueueCreateInfos = queues_.data();
}

void SpareQueues::noteRefusal() {
  if (!added_.empty()) cause_ = "the driver refused a queue on which to measure it";
  added_.clear();
}

void SpareQueues::measure(Device& device) const {
  for (uint32_t family = 0; family < device.familyCount(); family++)
    device.setTimestampCost(family, {std::nullopt, 0, cause_});
  for (const auto& [family, priorities] : added_) {
    const auto queueIndex = static_cast<uint32_t>(priorities.size() - 1);
    device.setTimestampCost(family, measureTimestampCost(device, family, queueIndex));
  }
}

}  // namespace gpu_tracer::layer
