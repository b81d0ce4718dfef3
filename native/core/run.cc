#include "core/run.h"

#include <utility>

namespace gpu_tracer {
namespace {

// Reads a range in which some queries are unavailable: those of a buffer that was recorded again without its
// zones, or the further views of a multiview timestamp on some drivers.
VkResult readSparse(const DeviceTable& vk, const QueryRange& range, uint64_t* ticks) {
  struct Result {
    uint64_t ticks;
    uint64_t available;
  };
  std::vector<Result> results(range.count);
  const VkResult result = vk.vkGetQueryPoolResults(
      vk.device, range.pool, range.first, range.count, results.size() * sizeof(Result), results.data(),
      sizeof(Result), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  for (const Result& each : results) *ticks++ = each.available != 0 ? each.ticks : Run::kUnavailable;
  return result;
}

}  // namespace

Run::Run(std::shared_ptr<Recording> recording) : recording_(std::move(recording)) {
  if (recording_->queries() == 0) return;
  const std::lock_guard lock(recording_->runMutex_);
  if (recording_->unread_ != nullptr) recording_->unread_->readLocked();
  recording_->unread_ = this;
}

Run::~Run() { forfeit(DropReason::kUnfinished); }

void Run::forfeitLast(Recording& recording) {
  const std::lock_guard lock(recording.runMutex_);
  if (recording.unread_ != nullptr) recording.unread_->forfeitLocked(DropReason::kOverwritten);
}

void Run::read() {
  const std::lock_guard lock(recording_->runMutex_);
  if (recording_->unread_ == this) readLocked();
}

void Run::forfeit(DropReason reason) {
  const std::lock_guard lock(recording_->runMutex_);
  if (recording_->unread_ == this) forfeitLocked(reason);
}

void Run::readLocked() {
  const DeviceTable& vk = recording_->table();
  ticks_.resize(recording_->queries());
  uint64_t* into = ticks_.data();
  for (const QueryRange& range : recording_->ranges()) {
    VkResult result =
        vk.vkGetQueryPoolResults(vk.device, range.pool, range.first, range.count, range.count * sizeof *into,
                                 into, sizeof *into, VK_QUERY_RESULT_64_BIT);
    if (result == VK_NOT_READY) result = readSparse(vk, range, into);
    if (result < VK_SUCCESS) loss_ = DropReason::kUnfinished;
    into += range.count;
  }
  recording_->unread_ = nullptr;
}

void Run::forfeitLocked(DropReason reason) {
  loss_ = reason;
  recording_->unread_ = nullptr;
}

}  // namespace gpu_tracer
