#include "trace/cpu_clocks.h"

#include <algorithm>
#include <optional>

namespace gpu_tracer {
namespace {

// With more threads than this, the one that has gone longest without a call is forgotten.
constexpr size_t kMaxClocks = 32;
// Reading the other threads' clocks may take one part in this many of the time, over spans as long as the
// second.
constexpr uint64_t kTimePerReading = 200;
constexpr uint64_t kReadingSpanNs = 5'000'000;
// A reading that took longer than this was interrupted, so its two values are not of one moment.
constexpr uint64_t kLongestReadingNs = 20'000;
// Less time off the CPU than this is an interrupt, or the error of two readings.
constexpr uint64_t kShortestPauseNs = 50'000;

// Some sandboxes move a CPU clock only at each tick of their scheduler. In between, a thread would seem to
// wait.
bool cpuClockIsFine() {
  constexpr int kTries = 256;
  constexpr uint64_t kLargestStepNs = 10'000;
  std::optional<uint64_t> beforeNs = platform::threadCpuNs();
  for (int i = 0; beforeNs && i < kTries; i++) {
    const uint64_t nowNs = platform::threadCpuNs().value_or(0);
    if (nowNs > *beforeNs && nowNs - *beforeNs <= kLargestStepNs) return true;
    beforeNs = nowNs;
  }
  return false;
}

}  // namespace

void publishCpuTime(RecordBus& bus, uint64_t thread, uint64_t startNs, uint64_t endNs, uint64_t cpuNs,
                    uint32_t stack) {
  Bytes bytes;
  bytes.reserve(kRecordHeaderBytes + 5 * kMaxVarintBytes);
  {
    RecordWriter record(bytes, RecordType::kCpuTime);
    record.number(thread).uint64(startNs).number(endNs - startNs).number(cpuNs);
    if (stack != 0) record.attribute(AttributeKey::kStack, stack);
  }
  bus.publishHostEvent({}, startNs, endNs, bytes);
}

uint64_t CpuClocks::readOwn(uint64_t thread, bool isFirst) {
  static const bool isFine = cpuClockIsFine();
  if (!isFine) return 0;
  const std::lock_guard lock(mutex_);
  // The system may give the CPU to another thread as this call returns. The time is taken first, so that such
  // a pause falls after the reading on both clocks.
  const uint64_t nowNs = platform::hostNs();
  const std::optional<uint64_t> cpuNs = platform::threadCpuNs();
  if (!cpuNs) return 0;
  const auto isOwn = [thread](const Clock& each) { return each.thread == thread; };
  if (const auto known = std::find_if(clocks_.begin(), clocks_.end(), isOwn); known != clocks_.end()) {
    if (!isFirst) {
      advance(*known, nowNs, *cpuNs);
      std::rotate(known, known + 1, clocks_.end());
      return nowNs - clocks_.back().pausedNs;
    }
    // It is that of an earlier thread with the same id.
    clocks_.erase(known);
  }
  if (clocks_.size() == kMaxClocks) clocks_.erase(clocks_.begin());
  clocks_.push_back({thread, *cpuNs, nowNs, nowNs, nowNs});
  // All of a new thread's time may lie before tracing began, so its first record begins that much earlier.
  if (isFirst && *cpuNs < createdNs_ && createdNs_ < nowNs)
    publishCpuTime(bus_, thread, createdNs_ - *cpuNs, nowNs, *cpuNs);
  return 0;
}

void CpuClocks::readOthers(uint64_t thread) {
  const std::lock_guard lock(mutex_);
  readEachBut(thread);
}

bool CpuClocks::readOthersIfCheap(uint64_t thread, uint64_t nowNs) {
  const std::lock_guard lock(mutex_);
  if (clocks_.size() < 2 || paidNs_ > nowNs + kReadingSpanNs) return false;
  readEachBut(thread);
  const uint64_t tookNs = std::min<uint64_t>(platform::hostNs() - nowNs, kLongestReadingNs * clocks_.size());
  paidNs_ = std::max(paidNs_, nowNs) + kTimePerReading * tookNs;
  return true;
}

void CpuClocks::readEachBut(uint64_t thread) {
  if (!platform::readsOtherCpuClocks()) return;
  for (auto clock = clocks_.begin(); clock != clocks_.end();) {
    if (clock->thread == thread) {
      ++clock;
      continue;
    }
    const uint64_t nowNs = platform::hostNs();
    const std::optional<uint64_t> cpuNs = platform::threadCpuNs(clock->thread);
    if (cpuNs && platform::hostNs() - nowNs <= kLongestReadingNs) advance(*clock, nowNs, *cpuNs);
    clock = cpuNs ? clock + 1 : clocks_.erase(clock);
  }
}

void CpuClocks::advance(Clock& clock, uint64_t nowNs, uint64_t cpuNs) {
  if (nowNs > clock.readNs && cpuNs == clock.cpuNs) {
    clock.readNs = clock.pausedNs = nowNs;
    return;
  }
  if (clock.sinceNs < clock.readNs) publishCpuTime(bus_, clock.thread, clock.sinceNs, clock.readNs, 0);
  if (nowNs > clock.readNs && cpuNs > clock.cpuNs)
    publishCpuTime(bus_, clock.thread, clock.readNs, nowNs,
                   std::min(cpuNs - clock.cpuNs, nowNs - clock.readNs));
  const bool hasPaused = nowNs - clock.readNs > cpuNs - clock.cpuNs + kShortestPauseNs;
  clock = {clock.thread, cpuNs, nowNs, nowNs, hasPaused ? nowNs : clock.pausedNs};
}

}  // namespace gpu_tracer
