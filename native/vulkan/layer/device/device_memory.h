#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "util/handle_map.h"
#include "vulkan/device.h"

namespace gpu_tracer::layer {

// What the program has allocated on one device. It publishes the total in each heap as a counter, and knows
// enough of buffers and images to say how large a copy is.
//
// Owned by the LayerDevice. Any thread.
class DeviceMemory {
 public:
  struct Buffer {
    VkDeviceSize size;
    // It can be used only for copies.
    bool onlyTransfers;
    // It is the host's side of uploads and readbacks.
    bool isStaging;
  };

  // Call it before anything else, for a traced device. `hasBudget`: the GPU offers VK_EXT_memory_budget.
  void start(Device& device, bool hasBudget);

  void add(VkDeviceMemory memory, const VkMemoryAllocateInfo& info);
  // Returns its size.
  VkDeviceSize remove(VkDeviceMemory memory);
  // Publishes the totals again every second, for a trace that begins or is cut after the allocations.
  void sampleIfDue(uint64_t nowNs);

  void bind(VkBuffer buffer, VkDeviceMemory memory);
  HandleMap<Buffer> buffers;
  HandleMap<VkFormat> imageFormats;

 private:
  struct Allocation {
    VkDeviceSize size;
    VkMemoryType type;
  };
  struct Heap {
    uint64_t usedBytes = 0;
    bool hasCounter = false;
  };

  void change(uint32_t heap, int64_t bytes);
  void sample(uint32_t heap);
  void defineCounter(uint32_t heap);
  uint64_t counterOf(uint32_t heap) const;
  VkDeviceSize budgetOf(uint32_t heap) const;

  Device* device_ = nullptr;
  bool hasBudget_ = false;
  VkPhysicalDeviceMemoryProperties properties_{};
  HandleMap<Allocation> allocations_;
  std::atomic<uint64_t> dueNs_{0};

  // It keeps the samples of a heap in the order of their times.
  std::mutex mutex_;
  std::array<Heap, VK_MAX_MEMORY_HEAPS> heaps_{};
};

}  // namespace gpu_tracer::layer
