#include "vulkan/recording.h"

#include <utility>

namespace gpu_tracer {

Recording::Recording(std::shared_ptr<QueryPools> pools, uint32_t maxZones)
    : pools_(std::move(pools)), writeTimestamp_(pools_->table().vkCmdWriteTimestamp), maxZones_(maxZones) {}

Recording::~Recording() { clear(0); }

void Recording::clear(uint32_t maxZones) {
  // An execution releases the recording under this lock. Taking it orders that execution's reads before these
  // writes.
  const std::lock_guard lock(executionMutex_);
  const QueryRange* const end = blocks_.data() + blocks_.size();
  const QueryRange* const ofQueue = queuePools_ ? blocks_.data() + firstQueueBlock_ : end;
  pools_->release(blocks_.data(), ofQueue);
  if (queuePools_) std::exchange(queuePools_, nullptr)->release(ofQueue, end);
  blocks_.clear();
  ranges_.clear();
  events_.clear();
  texts_.clear();
  secondaries_.clear();
  overlaps_.clear();
  sampling_ = {};
  submits_.store(0, std::memory_order_relaxed);
  spare_ = queries_ = timestamps_ = zones_ = requestedLabels_ = 0;
  usedBlocks_ = 0;
  beginsMinusEnds_ = 0;
  simultaneous_ = false;
  closing_ = Timestamp::untimed(DropReason::kPlacement);
  maxZones_ = maxZones;
}

void Recording::execute(std::shared_ptr<Recording> secondary) {
  add(Event::kExecute, {});
  secondaries_.push_back(std::move(secondary));
}

bool Recording::resetAhead(VkCommandBuffer commands, uint32_t count) {
  const size_t before = blocks_.size();
  while (spare_ + (blocks_.size() - usedBlocks_) * QueryPools::kBlockQueries < count && acquireBlock()) {
    const QueryRange& block = blocks_.back();
    table().vkCmdResetQueryPool(commands, block.pool, block.first, block.count);
  }
  return blocks_.size() > before;
}

void Recording::switchPools(const std::shared_ptr<QueryPools>& pools) {
  queuePools_ = pools;
  firstQueueBlock_ = blocks_.size();
  // Leave the rest of the current block unused. A simultaneous-use buffer has reset it, and may get no other.
  if (!simultaneous_) spare_ = 0;
}

bool Recording::acquireBlock() {
  const QueryRange block = (queuePools_ ? queuePools_ : pools_)->acquire();
  if (block.count > 0) blocks_.push_back(block);
  return block.count > 0;
}

bool Recording::addBlock() {
  if (usedBlocks_ == blocks_.size() && (simultaneous_ || !acquireBlock())) return false;
  const QueryRange& block = blocks_[usedBlocks_++];
  const bool continues = !ranges_.empty() && ranges_.back().pool == block.pool &&
                         ranges_.back().first + ranges_.back().count == block.first;
  if (!continues) ranges_.push_back({block.pool, block.first, 0});
  spare_ = block.count;
  return true;
}

void renew(std::shared_ptr<Recording>& recording, const std::shared_ptr<QueryPools>& pools,
           uint32_t maxZones) {
  if (recording.use_count() == 1) {
    recording->clear(maxZones);
  } else {
    recording = std::make_shared<Recording>(pools, maxZones);
  }
}

}  // namespace gpu_tracer
