#include "vulkan/execution.h"

#include <algorithm>
#include <utility>

namespace gpu_tracer {
namespace {

uint64_t ticksOf(const QueryResult& result) {
  return result.available != 0 ? result.ticks : Execution::kUnavailable;
}

// Reads a range in which some queries are unavailable: those of a buffer that was recorded again without its
// zones, or the further views of a multiview timestamp on some drivers.
VkResult readSparse(const DeviceTable& vk, const QueryRange& range, uint64_t* ticks) {
  std::vector<QueryResult> results(range.count);
  const VkResult result = vk.vkGetQueryPoolResults(vk.device, range.pool, range.first, range.count,
                                                   results.size() * sizeof(QueryResult), results.data(),
                                                   sizeof(QueryResult), kWithAvailability);
  std::transform(results.begin(), results.end(), ticks, ticksOf);
  return result;
}

}  // namespace

Execution::Execution(std::shared_ptr<Recording> recording)
    : recording_(std::move(recording)), done_(recording_->queries() == 0) {
  if (done_ || recording_->simultaneous()) return;
  const std::lock_guard lock(recording_->executionMutex_);
  if (Execution* const last = std::exchange(recording_->unread_, this)) {
    mayOvertakeCopy_ = recording_->copiesResults();
    if (!mayOvertakeCopy_) last->readLocked();
  }
}

Execution::~Execution() { discardResults(DropReason::kUnfinished); }

void Execution::discardUnreadResults(Recording& recording) {
  const std::lock_guard lock(recording.executionMutex_);
  if (recording.unread_ != nullptr) recording.unread_->finishLocked(DropReason::kOverwritten);
}

void Execution::rename(size_t event, NameId name) {
  if (renamed_.empty()) renamed_ = recording_->events();
  renamed_[event].name = name;
}

void Execution::read() {
  const std::lock_guard lock(recording_->executionMutex_);
  if (!done_) readLocked();
}

const QueryResult* Execution::read(const QueryResult* results) {
  const std::lock_guard lock(recording_->executionMutex_);
  const QueryResult* const end = results + recording_->queries();
  if (done_) return end;
  ticks_.resize(recording_->queries());
  std::transform(results, end, ticks_.begin(), ticksOf);
  finishLocked(DropReason::kNone);
  return end;
}

void Execution::discardResults(DropReason reason) {
  const std::lock_guard lock(recording_->executionMutex_);
  if (!done_) finishLocked(reason);
}

void Execution::readLocked() {
  const DeviceTable& vk = recording_->table();
  ticks_.resize(recording_->queries());
  DropReason untimedReason = DropReason::kNone;
  uint64_t* into = ticks_.data();
  for (const QueryRange& range : recording_->ranges()) {
    VkResult result =
        vk.vkGetQueryPoolResults(vk.device, range.pool, range.first, range.count, range.count * sizeof *into,
                                 into, sizeof *into, VK_QUERY_RESULT_64_BIT);
    if (result == VK_NOT_READY) result = readSparse(vk, range, into);
    if (result < VK_SUCCESS) untimedReason = DropReason::kUnfinished;
    into += range.count;
  }
  finishLocked(untimedReason);
}

void Execution::finishLocked(DropReason untimedReason) {
  untimedReason_ = untimedReason;
  done_ = true;
  if (recording_->unread_ == this) recording_->unread_ = nullptr;
}

}  // namespace gpu_tracer
