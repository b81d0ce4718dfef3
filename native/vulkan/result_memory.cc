#include "vulkan/result_memory.h"

#include <algorithm>

#include "platform/platform.h"

namespace gpu_tracer {
namespace {

// Room for 4,096 timestamps, so that most queues never need more.
constexpr VkDeviceSize kFirstBlockBytes = 1 << 16;

}  // namespace

uint32_t ResultMemory::memoryTypes(const VkPhysicalDeviceMemoryProperties& memory) {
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

ResultMemory::Part ResultMemory::take(const DeviceTable& vk, VkDeviceSize size) {
  const bool fits = !blocks_.empty() && blocks_.back().used + size <= blocks_.back().size;
  if (!fits && !grow(vk, size)) return {};
  Block& block = blocks_.back();
  const Part part{block.buffer, block.used, size, static_cast<const uint8_t*>(block.mapped) + block.used};
  block.used += size;
  return part;
}

void ResultMemory::destroy(const DeviceTable& vk) {
  for (const Block& block : blocks_) destroy(vk, block);
  blocks_.clear();
}

bool ResultMemory::grow(const DeviceTable& vk, VkDeviceSize leastSize) {
  // If the program has closed descriptors, lavapipe's may now be one of the program's files. It would resize
  // that, map it and crash.
  if (vk.copiesAllResults && platform::descriptorClosures() != vk.descriptorClosures) return false;
  Block block;
  block.size = std::max(leastSize, blocks_.empty() ? kFirstBlockBytes : 2 * blocks_.back().size);
  if (!create(vk, block)) {
    destroy(vk, block);
    return false;
  }
  blocks_.push_back(block);
  return true;
}

void ResultMemory::destroy(const DeviceTable& vk, const Block& block) {
  vk.vkDestroyBuffer(vk.device, block.buffer, nullptr);
  vk.vkFreeMemory(vk.device, block.memory, nullptr);
}

bool ResultMemory::create(const DeviceTable& vk, Block& block) {
  auto info = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = block.size;
  info.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  VkBuffer buffer = VK_NULL_HANDLE;
  if (vk.vkCreateBuffer(vk.device, &info, nullptr, &buffer) != VK_SUCCESS) return false;
  block.buffer = buffer;

  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(vk.device, block.buffer, &needs);
  const uint32_t types = needs.memoryTypeBits & vk.resultMemoryTypes;
  if (types == 0) return false;
  auto allocation = structure<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  allocation.allocationSize = needs.size;
  while (((types >> allocation.memoryTypeIndex) & 1) == 0) allocation.memoryTypeIndex++;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  if (vk.vkAllocateMemory(vk.device, &allocation, nullptr, &memory) != VK_SUCCESS) return false;
  block.memory = memory;
  return vk.vkBindBufferMemory(vk.device, block.buffer, block.memory, 0) == VK_SUCCESS &&
         vk.vkMapMemory(vk.device, block.memory, 0, VK_WHOLE_SIZE, 0, &block.mapped) == VK_SUCCESS;
}

}  // namespace gpu_tracer
