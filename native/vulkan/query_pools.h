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

// A growing set of timestamp query pools, whose queries are lent out in blocks. Each queue has a set, so that
// a queue which stalls or runs out of queries takes none from another. Each queue family has one too, for
// command buffers whose queue is not known while they are recorded. A block is not reset when it is lent: the
// submit does that.
//
// Shared by the Device and by every Recording that uses it. Any thread.
class QueryPools {
 public:
  // A block holds the 32 queries of the widest multiview timestamp, and is large enough that the lock is
  // seldom taken.
  static constexpr uint32_t kBlockQueries = 64;

  explicit QueryPools(std::shared_ptr<const DeviceTable> table) : table_(std::move(table)) {}

  const DeviceTable& table() const { return *table_; }

  // Returns a block with no queries if the driver cannot create another pool.
  QueryRange acquire();
  void release(const QueryRange* first, const QueryRange* last);
  // Destroys the pools. No work that names them may be in flight.
  void destroy();

 private:
  static constexpr uint32_t kPoolQueries = 4096;
  // A set stops growing at 16 million queries, and further zones are dropped.
  static constexpr size_t kMaxPools = 4096;

  bool grow();

  const std::shared_ptr<const DeviceTable> table_;
  std::mutex mutex_;
  std::vector<VkQueryPool> pools_;
  // Blocks are taken from the back. Their order keeps a long recording's blocks adjacent, so that one call
  // reads them all.
  std::vector<QueryRange> free_;
  bool destroyed_ = false;
};

}  // namespace gpu_tracer
