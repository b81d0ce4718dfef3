#include "core/run.h"

#include <algorithm>
#include <utility>

namespace gpu_tracer {
namespace {

uint64_t ticksOf(const QueryResult& result) {
  return result.available != 0 ? result.ticks : Run::kUnavailable;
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

Run::Run(std::shared_ptr<Recording> recording)
    : recording_(std::move(recording)), settled_(recording_->queries() == 0) {
  if (settled_ || recording_->simultaneous()) return;
  const std::lock_guard lock(recording_->runMutex_);
  if (Run* const last = std::exchange(recording_->unread_, this)) {
    overtakes_ = recording_->copiesResults();
    if (!overtakes_) last->readLocked();
  }
}

Run::~Run() { forfeit(DropReason::kUnfinished); }

void Run::forfeitLast(Recording& recording) {
  const std::lock_guard lock(recording.runMutex_);
  if (recording.unread_ != nullptr) recording.unread_->settleLocked(DropReason::kOverwritten);
}

void Run::rename(size_t event, NameId name) {
  if (renamed_.empty()) renamed_ = recording_->events();
  renamed_[event].name = name;
}

void Run::read() {
  const std::lock_guard lock(recording_->runMutex_);
  if (!settled_) readLocked();
}

const QueryResult* Run::read(const QueryResult* results) {
  const std::lock_guard lock(recording_->runMutex_);
  const QueryResult* const end = results + recording_->queries();
  if (settled_) return end;
  ticks_.resize(recording_->queries());
  std::transform(results, end, ticks_.begin(), ticksOf);
  settleLocked(DropReason::kNone);
  return end;
}

void Run::forfeit(DropReason reason) {
  const std::lock_guard lock(recording_->runMutex_);
  if (!settled_) settleLocked(reason);
}

void Run::readLocked() {
  const DeviceTable& vk = recording_->table();
  ticks_.resize(recording_->queries());
  DropReason loss = DropReason::kNone;
  uint64_t* into = ticks_.data();
  for (const QueryRange& range : recording_->ranges()) {
    VkResult result =
        vk.vkGetQueryPoolResults(vk.device, range.pool, range.first, range.count, range.count * sizeof *into,
                                 into, sizeof *into, VK_QUERY_RESULT_64_BIT);
    if (result == VK_NOT_READY) result = readSparse(vk, range, into);
    if (result < VK_SUCCESS) loss = DropReason::kUnfinished;
    into += range.count;
  }
  settleLocked(loss);
}

void Run::settleLocked(DropReason loss) {
  loss_ = loss;
  settled_ = true;
  if (recording_->unread_ == this) recording_->unread_ = nullptr;
}

}  // namespace gpu_tracer
