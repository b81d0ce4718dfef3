#pragma once

#include <vector>

#include "core/query_pools.h"

namespace gpu_tracer {

// A query as Vulkan gives it with kWithAvailability.
struct QueryResult {
  uint64_t ticks;
  uint64_t available;
};
constexpr VkQueryResultFlags kWithAvailability =
    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;

// Lavapipe's vkGetQueryPoolResults waits until the whole device is idle. That is for ever if later work waits
// for the thread that reads. On lavapipe the queue copies each flight's results into one of these instead.
//
// Owned by a queue's supplies, and used by one flight at a time.
class ResultBuffer {
 public:
  // The memory types for it, or 0 if the device's results are better read directly.
  static uint32_t memoryTypes(PFN_vkGetInstanceProcAddr getProcAddr, VkInstance instance,
                              VkPhysicalDevice physical);

  // Makes room for the ranges. Returns false if the driver has none.
  bool reserve(const DeviceTable& vk, const std::vector<QueryRange>& ranges);
  // Records the copy of the ranges, one after the other, for when the work before it has finished.
  void recordCopy(const DeviceTable& vk, VkCommandBuffer commands,
                  const std::vector<QueryRange>& ranges) const;
  const QueryResult* results() const { return static_cast<const QueryResult*>(mapped_); }
  void destroy(const DeviceTable& vk);

 private:
  bool create(const DeviceTable& vk, VkDeviceSize size);

  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
  VkDeviceSize size_ = 0;
};

}  // namespace gpu_tracer
