#include "cuda/activity_buffers.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace gpu_tracer::cuda {
namespace {

// A kernel that still runs holds back the finished work in its buffer, and a process that is killed loses
// that. So a buffer is for a single record where that is affordable. Each buffer costs the launching thread
// about 3 µs, so those are limited to a short burst, and after it to one in each interval.
constexpr size_t kSmallBytes = 1024;
constexpr size_t kLargeBytes = size_t{64} << 10;
constexpr uint64_t kSmallIntervalNs = 2'000'000;
constexpr uint64_t kSmallBurst = 32;

// No buffer holds more records.
constexpr uint64_t kMostRecordsInBuffer = kLargeBytes / sizeof(CopyRecord);

}  // namespace

bool Delivery::isComplete(Period call) const {
  if (call.untilNs >= flushedAtNs) return false;
  for (const Period& buffer : lent) {
    if (buffer.fromNs > call.untilNs) break;
    if (buffer.untilNs >= call.fromNs) return false;
  }
  return true;
}

bool ActivityBuffers::mayLendSmall() {
  const std::lock_guard lock(mutex_);
  const uint64_t nowNs = platform::hostNs();
  if (smallPaidUntilNs_ >= nowNs + kSmallBurst * kSmallIntervalNs) return false;
  smallPaidUntilNs_ = std::max(smallPaidUntilNs_, nowNs) + kSmallIntervalNs;
  return true;
}

void ActivityBuffers::lend(uint8_t*& buffer, size_t& size, size_t& maxRecords) {
  launchesSinceLoan_ = 0;
  const bool isSmall = mayLendSmall();
  size = isSmall ? kSmallBytes : kLargeBytes;
  maxRecords = isSmall ? 1 : 0;
  buffer = new (std::nothrow) uint8_t[size];
  if (buffer == nullptr) {
    size = 0;
    return;
  }
  thread_local const uint64_t thread = platform::threadId();
  const std::lock_guard lock(mutex_);
  const uint64_t nowNs = platform::hostNs();
  // A thread asks for another buffer only when it is done with its last.
  uint64_t& latest = latestLoans_[thread];
  if (latest != 0) loans_.at(latest).written.untilNs = nowNs;
  latest = ++lastLoan_;
  loans_.emplace_hint(loans_.end(), latest, Loan{buffer, thread, {nowNs, UINT64_MAX}});
}

void ActivityBuffers::takeBack(uint8_t* buffer, size_t usedSize) {
  const std::lock_guard readLock(readMutex_);
  {
    const std::lock_guard lock(mutex_);
    // Buffers come back nearly in order, so the search is short.
    const auto loan = std::find_if(loans_.begin(), loans_.end(),
                                   [buffer](const auto& each) { return each.second.buffer == buffer; });
    // It belongs to a profiler that was there before.
    if (loan == loans_.end()) return;
    if (loan->second.written.untilNs == UINT64_MAX) latestLoans_.erase(loan->second.thread);
    loans_.erase(loan);
  }
  for (RecordKind* record = nullptr; cupti_.getNextRecord(buffer, usedSize, &record) == Result::kSuccess;) {
    if (const std::optional<Work> work = reader_.read(record)) work_.push_back(*work);
  }
  delete[] buffer;
}

void ActivityBuffers::noteLaunch() {
  if (++launchesSinceLoan_ <= kMostRecordsInBuffer) return;
  // More records than fit in the buffers that are out must have gone into someone else's.
  const std::lock_guard lock(mutex_);
  if (launchesSinceLoan_ > kMostRecordsInBuffer * (latestLoans_.size() + 1)) takenOver_ = true;
}

bool ActivityBuffers::hasRecords() {
  const std::lock_guard readLock(readMutex_);
  const std::lock_guard lock(mutex_);
  return !work_.empty() || (!loans_.empty() && !takenOver_);
}

void ActivityBuffers::flush(bool forced, Delivery& delivery) {
  delivery.flushedAtNs = platform::hostNs();
  size_t dropped = 0;
  // A flush fails once another profiler has shut CUPTI down.
  if (!takenOver_ && cupti_.flushAll(forced ? kFlushForced : 0) != Result::kSuccess) takenOver_ = true;
  if (!takenOver_) cupti_.getNumDroppedRecords(nullptr, 0, &dropped);
  delivery.dropped = dropped;
  delivery.takenOver = takenOver_;

  const std::lock_guard readLock(readMutex_);
  delivery.work.insert(delivery.work.end(), work_.begin(), work_.end());
  work_.clear();
  delivery.lent.clear();
  if (forced || delivery.takenOver) return;
  const std::lock_guard lock(mutex_);
  for (const auto& [number, loan] : loans_) delivery.lent.push_back(loan.written);
}

}  // namespace gpu_tracer::cuda
