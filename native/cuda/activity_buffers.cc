#include "cuda/activity_buffers.h"

#include <algorithm>
#include <new>

namespace gpu_tracer::cuda {
namespace {

constexpr size_t kBufferBytes = size_t{64} << 10;
// No buffer holds more records of work.
constexpr uint64_t kMostRecordsInBuffer = kBufferBytes / sizeof(CopyRecord);

}  // namespace

bool Delivery::isComplete(Period period) const {
  if (period.untilNs >= flush.fromNs) return false;
  for (const Unread& buffer : unread) {
    if (buffer.written.fromNs > period.untilNs) break;
    if (buffer.written.untilNs >= period.fromNs) return false;
  }
  return true;
}

void ActivityBuffers::lend(uint8_t*& buffer, size_t& size, size_t& maxRecords) {
  recordsSinceLoan_ = 0;
  maxRecords = 0;
  // The zeros show where its records end.
  buffer = new (std::nothrow) uint8_t[kBufferBytes]();
  size = buffer != nullptr ? kBufferBytes : 0;
  if (buffer == nullptr) return;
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
  size_t readSize = 0;
  {
    const std::lock_guard lock(mutex_);
    // Buffers come back nearly in order, so the search is short.
    const auto loan = std::find_if(loans_.begin(), loans_.end(),
                                   [buffer](const auto& each) { return each.second.buffer == buffer; });
    // It belongs to a profiler that was there before.
    if (loan == loans_.end()) return;
    if (loan->second.written.untilNs == UINT64_MAX) latestLoans_.erase(loan->second.thread);
    readSize = loan->second.readSize;
    loans_.erase(loan);
  }
  for (RecordKind* record = nullptr; cupti_.getNextRecord(buffer, usedSize, &record) == Result::kSuccess;) {
    if (reinterpret_cast<uint8_t*>(record) >= buffer + readSize) read(record);
  }
  delete[] buffer;
}

void ActivityBuffers::read(const RecordKind* record) {
  const std::optional<WorkRecord> work = reader_.read(record);
  if (work && work->correlation <= lastKept_ && (work->correlation != 0 || lastKept_ == UINT32_MAX))
    records_.push_back(*work);
  if (!guest_.hasGuest() || (work && work->isEndMarker)) return;
  guest_.offer(record, sizeOf(*record), correlationOf(*record, record));
}

// Each version of CUPTI has its own sizes. It tells one by stepping over a record, which needs only the kind.
// The result is 0 if it does not.
size_t ActivityBuffers::sizeOf(RecordKind kind) {
  const auto [known, isNew] = sizes_.try_emplace(kind, 0);
  if (!isNew) return known->second;
  alignas(uint64_t) std::array<RecordKind, 512> kinds{};
  kinds.fill(kind);
  auto* const start = reinterpret_cast<uint8_t*>(kinds.data());
  RecordKind* next = kinds.data();
  if (cupti_.getNextRecord(start, sizeof kinds, &next) == Result::kSuccess)
    known->second = static_cast<size_t>(reinterpret_cast<uint8_t*>(next) - start);
  return known->second;
}

void ActivityBuffers::readLent() {
  std::vector<Loan*> all;
  {
    const std::lock_guard lock(mutex_);
    for (auto& [number, loan] : loans_) all.push_back(&loan);
  }
  for (Loan* loan : all) readFinished(*loan);
}

void ActivityBuffers::readFinished(Loan& loan) {
  loan.unreadCorrelation = 0;
  while (loan.readSize + sizeof(RecordKind) <= kBufferBytes) {
    const auto* const record = reinterpret_cast<const RecordKind*>(loan.buffer + loan.readSize);
    // A launching thread may be writing the record at this moment.
    const uint32_t word = __atomic_load_n(reinterpret_cast<const uint32_t*>(record), __ATOMIC_ACQUIRE);
    const auto kind = static_cast<RecordKind>(word & ~kIncompleteRecord);
    const size_t size = word != 0 ? sizeOf(kind) : 0;
    if (size == 0 || loan.readSize + size > kBufferBytes) return;
    const std::optional<uint32_t> correlation = correlationOf(kind, record);
    if ((word & kIncompleteRecord) != 0 || (correlation && !hasEnded(record))) {
      loan.unreadCorrelation = correlation.value_or(0);
      return;
    }
    // Nothing shows whether a record of another kind is still being written, except that one follows it.
    if (!correlation && (loan.readSize + size == kBufferBytes || loan.buffer[loan.readSize + size] == 0))
      return;
    read(record);
    loan.readSize += size;
  }
}

void ActivityBuffers::noteRecord() {
  if (++recordsSinceLoan_ <= kMostRecordsInBuffer) return;
  // More records than fit in the buffers that are out must have gone into someone else's.
  const std::lock_guard lock(mutex_);
  if (recordsSinceLoan_ > kMostRecordsInBuffer * (latestLoans_.size() + 1)) takenOver_ = true;
}

bool ActivityBuffers::hasRecords() {
  const std::lock_guard readLock(readMutex_);
  const std::lock_guard lock(mutex_);
  return !records_.empty() || (!loans_.empty() && !takenOver_ && !isStopped_ && lastKept_ == UINT32_MAX);
}

void ActivityBuffers::flush(bool forced, Delivery& delivery) {
  delivery.flush.fromNs = platform::hostNs();
  size_t dropped = 0;
  // A flush fails once another profiler has shut CUPTI down.
  if (!takenOver_ && !isStopped_) {
    if (cupti_.flushAll(forced ? kFlushForced : 0) != Result::kSuccess) takenOver_ = true;
    if (!takenOver_) cupti_.getNumDroppedRecords(nullptr, 0, &dropped);
  }
  delivery.flush.untilNs = platform::hostNs();
  delivery.dropped = dropped;
  delivery.takenOver = takenOver_;

  const std::lock_guard readLock(readMutex_);
  const bool hasAll = forced || delivery.takenOver || isStopped_;
  if (!hasAll) readLent();
  delivery.records.insert(delivery.records.end(), records_.begin(), records_.end());
  records_.clear();
  delivery.cutShort = cutShort_;
  delivery.unread.clear();
  if (hasAll) return;
  const std::lock_guard lock(mutex_);
  for (const auto& [number, loan] : loans_) delivery.unread.push_back({loan.written, loan.unreadCorrelation});
}

Result ActivityBuffers::flushForGuest(uint32_t flags) {
  if ((flags & kFlushForced) != 0) cutShort_ = true;
  const Result result = cupti_.flushAll(flags);
  const std::lock_guard readLock(readMutex_);
  if (!takenOver_) readLent();
  return result;
}

}  // namespace gpu_tracer::cuda
