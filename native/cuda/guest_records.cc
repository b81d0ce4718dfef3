#include "cuda/guest_records.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "cuda/record_times.h"
#include "platform/platform.h"

namespace gpu_tracer::cuda {

GuestRecords::GuestRecords(Switches& switches) : switches_(switches) { setClock(nullptr); }

void GuestRecords::setBuffers(Cupti::BufferRequested requested, Cupti::BufferCompleted completed) {
  const std::lock_guard lock(mutex_);
  if (completed != completed_) deliver();
  requested_ = requested;
  completed_ = completed;
  hasGuest_ = requested != nullptr;
}

void GuestRecords::setClock(Clock clock) {
  const std::lock_guard lock(mutex_);
  clock_ = clock != nullptr ? clock : platform::wallNs;
  first_ = latest_ = readClocks();
}

Result GuestRecords::setRecords(bool isOn, RecordKind kind) {
  // Its times could not be converted, or like a counter it would change how the kernels run.
  if (timesOfKind(static_cast<uint32_t>(kind)) == nullptr)
    return isOn ? Result::kMultipleSubscribers : Result::kSuccess;
  if (isOn != switches_.wantsRecords(Client::kGuest, kind)) {
    const std::lock_guard lock(mutex_);
    Launches& launches = launches_[static_cast<uint32_t>(kind)];
    // Work from its last turn may still run.
    if (isOn && launches.last != lastLaunch_) launches.after = lastLaunch_;
    launches.last = isOn ? UINT32_MAX : lastLaunch_.load();
  }
  return switches_.setRecords(Client::kGuest, isOn, kind);
}

bool GuestRecords::isWanted(RecordKind kind, std::optional<uint32_t> correlation) const {
  if (!correlation) return true;
  if (*correlation == 0) return switches_.wantsRecords(Client::kGuest, kind);
  const Launches& launches = launches_[static_cast<uint32_t>(kind)];
  // While the tracer is off it sees no launches, and all the records are the guest's.
  const bool isTracerOff = !switches_.wantsRecords(Client::kTracer, kind) && launches.last != 0;
  return *correlation > launches.after && (*correlation <= launches.last || isTracerOff);
}

void GuestRecords::offer(const RecordKind* record, size_t size, std::optional<uint32_t> correlation) {
  const RecordTimes* const times = timesOfKind(static_cast<uint32_t>(*record));
  const std::lock_guard lock(mutex_);
  if (requested_ == nullptr || times == nullptr || size == 0 || !isWanted(*record, correlation)) return;
  if (buffer_.usedSize + size > buffer_.size) deliver();
  if (buffer_.bytes == nullptr) requested_(&buffer_.bytes, &buffer_.size, &buffer_.maxRecords);
  if (buffer_.bytes == nullptr || size > buffer_.size) return;

  uint8_t* const copy = buffer_.bytes + buffer_.usedSize;
  std::memcpy(copy, record, size);
  for (const size_t offset : times->offsets) {
    uint64_t time = 0;
    if (offset != 0 && offset + sizeof time <= size) std::memcpy(&time, copy + offset, sizeof time);
    if (time == 0) continue;
    time = toGuestTime(time);
    std::memcpy(copy + offset, &time, sizeof time);
  }
  buffer_.usedSize += size;
  if (++buffer_.records == buffer_.maxRecords) deliver();
}

void GuestRecords::flush() {
  const std::lock_guard lock(mutex_);
  deliver();
}

void GuestRecords::deliver() {
  const Buffer full = std::exchange(buffer_, {});
  if (full.bytes != nullptr) completed_(nullptr, 0, full.bytes, full.size, full.usedSize);
}

// The thread may be interrupted between two readings, so it takes the closest of a few.
GuestRecords::Moment GuestRecords::readClocks() const {
  Moment best{};
  uint64_t leastNs = UINT64_MAX;
  for (int attempt = 0; attempt < 4; attempt++) {
    const uint64_t beforeNs = platform::hostNs();
    const uint64_t guestTime = now();
    const uint64_t takenNs = platform::hostNs() - beforeNs;
    if (takenNs >= leastNs) continue;
    leastNs = takenNs;
    best = {beforeNs + takenNs / 2, guestTime};
  }
  return best;
}

// The guest's clock may have any unit: torch.profiler's counts the processor's cycles.
uint64_t GuestRecords::toGuestTime(uint64_t hostNs) {
  if (hostNs > latest_.hostNs || latest_.hostNs == first_.hostNs) latest_ = readClocks();
  const auto difference = [](uint64_t a, uint64_t b) {
    return static_cast<double>(static_cast<int64_t>(a - b));
  };
  const double rate =
      difference(latest_.guestTime, first_.guestTime) / difference(latest_.hostNs, first_.hostNs);
  return latest_.guestTime + static_cast<uint64_t>(std::llround(rate * difference(hostNs, latest_.hostNs)));
}

}  // namespace gpu_tracer::cuda
