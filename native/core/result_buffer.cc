#include "core/result_buffer.h"

#include <algorithm>

#include "platform/platform.h"

namespace gpu_tracer {
namespace {

// Room for 1,024 timestamps, so that most flights never need more.
constexpr VkDeviceSize kMinBytes = 1024 * sizeof(QueryResult);

}  // namespace

uint32_t ResultBuffer::memoryTypes(const VkPhysicalDeviceMemoryProperties& memory) {
  // Other flags, such as those of protected memory, need features of their own.
  constexpr VkMemoryPropertyFlags kHarmless =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  constexpr VkMemoryPropertyFlags kNeeded =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t types = 0;
  for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
    if ((memory.memoryTypes[i].propertyFlags & ~kHarmless) == kNeeded) types |= 1U << i;
  }
  return types;
}

bool ResultBuffer::reserve(const DeviceTable& vk, const std::vector<QueryRange>& ranges) {
  VkDeviceSize size = 0;
  for (const QueryRange& range : ranges) size += range.count * sizeof(QueryResult);
  if (size_ > 0 && size <= size_) return true;
  // If the program has closed descriptors, lavapipe's may now be one of the program's files. It would resize
  // that, map it and crash.
  if (vk.copiesAllResults && platform::descriptorClosures() != vk.descriptorClosures) return false;
  destroy(vk);
  if (create(vk, std::max(kMinBytes, 2 * size))) return true;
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
  if (vk.copiesAllResults) vk.vkCmdFillBuffer(commands, buffer_, 0, sizeof(QueryResult), 0);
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
