#include "vulkan/query_pools.h"

#include <iterator>

namespace gpu_tracer {

QueryRange QueryPools::acquire() {
  const std::lock_guard lock(mutex_);
  if (destroyed_ || (free_.empty() && !grow())) return {};
  const QueryRange block = free_.back();
  free_.pop_back();
  return block;
}

void QueryPools::release(const QueryRange* first, const QueryRange* last) {
  if (first == last) return;
  const std::lock_guard lock(mutex_);
  free_.insert(free_.end(), std::make_reverse_iterator(last), std::make_reverse_iterator(first));
}

void QueryPools::destroy() {
  const std::lock_guard lock(mutex_);
  for (VkQueryPool pool : pools_) table_->vkDestroyQueryPool(table_->device, pool, nullptr);
  pools_.clear();
  destroyed_ = true;
}

bool QueryPools::grow() {
  if (pools_.size() == kMaxPools) return false;
  auto info = structure<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
  info.queryType = VK_QUERY_TYPE_TIMESTAMP;
  info.queryCount = kPoolQueries;
  VkQueryPool pool = VK_NULL_HANDLE;
  if (table_->vkCreateQueryPool(table_->device, &info, nullptr, &pool) != VK_SUCCESS) return false;
  pools_.push_back(pool);
  for (uint32_t end = kPoolQueries; end > 0; end -= kBlockQueries) {
    free_.push_back({pool, end - kBlockQueries, kBlockQueries});
  }
  return true;
}

}  // namespace gpu_tracer
