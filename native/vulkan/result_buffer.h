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

// Mapped memory into which the GPU copies a submit's query results. It is used where the host cannot read the
// query pools itself:
// - A simultaneous-use buffer may run again, and overwrite its queries, at any time.
// - Lavapipe's vkGetQueryPoolResults waits until the whole device is idle. That is a deadlock if later work
//   waits for the thread that reads.
//
// Owned by a queue's SubmitResources, and used by one submit at a time.
class ResultBuffer {
 public:
  // Makes room for the ranges. Returns false if the driver has none.
  bool reserve(const DeviceTable& vk, ResultMemory& memory, const std::vector<QueryRange>& ranges);
  // Records commands that wait for the earlier work, and then copy the ranges into the buffer, one after the
  // other. `allWritten` says that every query in them is sure to get a result.
  void recordCopy(const DeviceTable& vk, VkCommandBuffer commands, const std::vector<QueryRange>& ranges,
                  bool allWritten) const;
  const QueryResult* results() const { return reinterpret_cast<const QueryResult*>(part_.mapped); }

 private:
  ResultMemory::Part part_;
};

}  // namespace gpu_tracer
