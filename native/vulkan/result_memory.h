#pragma once

#include <vector>

#include "vulkan/device_table.h"

namespace gpu_tracer {

// Mapped memory for the ResultBuffers of one queue. A device may allow as few as 4,096 allocations, and the
// program needs those. So this makes few, each twice as large as the last, and hands out parts of them.
//
// Owned by a queue's SubmitResources. Only the thread that submits may call it.
class ResultMemory {
 public:
  struct Part {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    VkDeviceSize size = 0;
    const uint8_t* mapped = nullptr;
  };

  // The memory types that can hold results.
  static uint32_t memoryTypes(const VkPhysicalDeviceMemoryProperties& memory);

  // Returns a part, which is never given back. Its size is 0 if the driver has no more memory.
  Part take(const DeviceTable& vk, VkDeviceSize size);
  void destroy(const DeviceTable& vk);

 private:
  struct Block {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    void* mapped = nullptr;
    VkDeviceSize size = 0;
    VkDeviceSize used = 0;
  };

  bool grow(const DeviceTable& vk, VkDeviceSize leastSize);
  static bool create(const DeviceTable& vk, Block& block);
  static void destroy(const DeviceTable& vk, const Block& block);

  std::vector<Block> blocks_;
};

}  // namespace gpu_tracer
