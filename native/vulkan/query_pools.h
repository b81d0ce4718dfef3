#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "vulkan/device_table.h"

namespace gpu_tracer {

// Consecutive queries of one pool.
struct QueryRange {
  VkQueryPool pool = VK_NULL_HANDLE;
  uint32_t first = 0;
  uint32_t count = 0;
};

// A device's timestamp queries, lent out in blocks. They belong to no queue, because a command buffer learns
// its queue only when it is submitted. A block comes in any state: whoever submits it resets it.
//
// Shared by the device and by every recording that has a block. Any thread.
class QueryPools {
 public:
  // Holds the 32 queries of the widest multiview timestamp, and makes the lock rare.
  static constexpr uint32_t kBlockQueries = 64;

  explicit QueryPools(std::shared_ptr<const DeviceTable> table) : table_(std::move(table)) {}

  const DeviceTable& table() const { return *table_; }

  // A block with no queries if the driver has no pool to give.
  QueryRange acquire();
  void release(const QueryRange* first, const QueryRange* last);
  // Destroys the pools. No work that names them may be in flight.
  void destroy();

 private:
  static constexpr uint32_t kPoolQueries = 4096;
  // Past 16 million queries, which only recordings that are never released can reach, zones are dropped.
  static constexpr size_t kMaxPools = 4096;

  bool grow();

  const std::shared_ptr<const DeviceTable> table_;
  std::mutex mutex_;
  std::vector<VkQueryPool> pools_;
  // Taken from the back, in an order that keeps a long recording's blocks adjacent, so that one call reads
  // them.
  std::vector<QueryRange> free_;
  bool destroyed_ = false;
};

}  // namespace gpu_tracer
