#include "core/result_buffer.h"

namespace gpu_tracer {

uint32_t ResultBuffer::memoryTypes(PFN_vkGetInstanceProcAddr getProcAddr, VkInstance instance,
                                   VkPhysicalDevice physical) {
  VkPhysicalDeviceProperties properties{};
  lookUp<PFN_vkGetPhysicalDeviceProperties>(getProcAddr, instance, {"vkGetPhysicalDeviceProperties"})(
      physical, &properties);
  if (properties.vendorID != VK_VENDOR_ID_MESA || properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
    return 0;

  // Only the order of a single queue keeps a buffer's next run from overtaking the copy of its last.
  uint32_t families = 0;
  VkQueueFamilyProperties family{};
  const auto getFamilies = lookUp<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(
      getProcAddr, instance, {"vkGetPhysicalDeviceQueueFamilyProperties"});
  getFamilies(physical, &families, nullptr);
  if (families == 1) getFamilies(physical, &families, &family);
  if (family.queueCount != 1) return 0;

  VkPhysicalDeviceMemoryProperties memory{};
  lookUp<PFN_vkGetPhysicalDeviceMemoryProperties>(getProcAddr, instance,
                                                  {"vkGetPhysicalDeviceMemoryProperties"})(physical, &memory);
  uint32_t types = 0;
  for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
    if ((memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0) types |= 1U << i;
  }
  return types;
}

bool ResultBuffer::reserve(const DeviceTable& vk, const std::vector<QueryRange>& ranges) {
  VkDeviceSize size = 0;
  for (const QueryRange& range : ranges) size += range.count * sizeof(QueryResult);
  if (size <= size_) return true;
  destroy(vk);
  if (create(vk, 2 * size)) return true;
  destroy(vk);
  return false;
}

void ResultBuffer::recordCopy(const DeviceTable& vk, VkCommandBuffer commands,
                              const std::vector<QueryRange>& ranges) const {
  const auto barrier = [&](VkPipelineStageFlags stage, VkAccessFlags access) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                 access};
    vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stage, 0, 1, &memory, 0, nullptr, 0,
                            nullptr);
  };
  // A barrier does the waiting: VK_QUERY_RESULT_WAIT_BIT is invalid for a query that nothing wrote. Lavapipe
  // skips a barrier that opens a command buffer, so some work comes first.
  vk.vkCmdFillBuffer(commands, buffer_, 0, sizeof(QueryResult), 0);
  barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
  VkDeviceSize offset = 0;
  for (const QueryRange& range : ranges) {
    vk.vkCmdCopyQueryPoolResults(commands, range.pool, range.first, range.count, buffer_, offset,
                                 sizeof(QueryResult), kWithAvailability);
    offset += range.count * sizeof(QueryResult);
  }
  barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

void ResultBuffer::destroy(const DeviceTable& vk) {
  vk.vkDestroyBuffer(vk.device, buffer_, nullptr);
  vk.vkFreeMemory(vk.device, memory_, nullptr);
  *this = {};
}

bool ResultBuffer::create(const DeviceTable& vk, VkDeviceSize size) {
  auto info = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = size_ = size;
  info.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  VkBuffer buffer = VK_NULL_HANDLE;
  if (vk.vkCreateBuffer(vk.device, &info, nullptr, &buffer) != VK_SUCCESS) return false;
  buffer_ = buffer;

  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(vk.device, buffer_, &needs);
  const uint32_t types = needs.memoryTypeBits & vk.resultMemoryTypes;
  if (types == 0) return false;
  auto allocation = structure<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  allocation.allocationSize = needs.size;
  while (((types >> allocation.memoryTypeIndex) & 1) == 0) allocation.memoryTypeIndex++;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  if (vk.vkAllocateMemory(vk.device, &allocation, nullptr, &memory) != VK_SUCCESS) return false;
  memory_ = memory;
  return vk.vkBindBufferMemory(vk.device, buffer_, memory_, 0) == VK_SUCCESS &&
         vk.vkMapMemory(vk.device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped_) == VK_SUCCESS;
}

}  // namespace gpu_tracer
