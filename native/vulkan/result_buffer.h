#pragma once

#include <vector>

#include "vulkan/query_pools.h"
#include "vulkan/result_memory.h"

namespace gpu_tracer {

// A query as Vulkan gives it with kWithAvailability.
struct QueryResult {
  uint64_t ticks;
  uint64_t available;
};
constexpr VkQueryResultFlags kWithAvailability =
    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;

// Mapped memory, into which the queue copies a flight's results. That serves where the host cannot read the
// queries themselves:
// - A simultaneous-use buffer may run again, and overwrite them, at any time.
// - Lavapipe's vkGetQueryPoolResults waits until the whole device is idle. That is for ever if later work
//   waits for the thread that reads.
//
// Owned by a queue's supplies, and used by one flight at a time.
class ResultBuffer {
 public:
  // Makes room for the ranges. Returns false if the driver has none.
  bool reserve(const DeviceTable& vk, ResultMemory& memory, const std::vector<QueryRange>& ranges);
  // Records the copy of the ranges, one after the other, for when the work before it has finished.
  void recordCopy(const DeviceTable& vk, VkCommandBuffer commands,
                  const std::vector<QueryRange>& ranges) const;
  const QueryResult* results() const { return reinterpret_cast<const QueryResult*>(part_.mapped); }

 private:
  ResultMemory::Part part_;
};

}  // namespace gpu_tracer
