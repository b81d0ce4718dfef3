// Reads the CPU clocks of the threads that call the GPU's API, so that a report can tell a thread that runs
// from one that waits. Each record says for how long a thread ran between two readings.
//
// That does not say when in between it ran. So a clock is read where a thread is likely to change from one to
// the other, and where an idle gap is likely to begin.

#pragma once

#include <mutex>
#include <vector>

#include "platform/platform.h"
#include "trace/record_bus.h"

namespace gpu_tracer {

// With a `stack`, the record is one sample of native code, which stands for `cpuNs`.
void publishCpuTime(RecordBus& bus, uint64_t thread, uint64_t startNs, uint64_t endNs, uint64_t cpuNs,
                    uint32_t stack = 0);

// Owned by the HostSpans. Any thread.
class CpuClocks {
 public:
  explicit CpuClocks(RecordBus& bus) : bus_(bus) {}

  // `thread` is the calling one, and `isFirst` says that it has never called this. Returns for how long it
  // has run without a pause.
  uint64_t readOwn(uint64_t thread, bool isFirst);
  // Reads the clocks of those that have called readOwn(), except for `thread`, where the system allows that.
  void readOthers(uint64_t thread);
  // The same, unless that has lately taken more than its share of the time. Returns whether it read any.
  bool readOthersIfCheap(uint64_t thread, uint64_t nowNs);

 private:
  struct Clock {
    uint64_t thread;
    uint64_t cpuNs;
    // The first and the last reading that gave this value.
    uint64_t sinceNs;
    uint64_t readNs;
    // The last reading before which the thread had paused.
    uint64_t pausedNs;
  };

  void advance(Clock& clock, uint64_t nowNs, uint64_t cpuNs);
  void readEachBut(uint64_t thread);

  RecordBus& bus_;
  const uint64_t createdNs_ = platform::hostNs();
  std::mutex mutex_;
  // The thread that read its own clock last is at the end.
  std::vector<Clock> clocks_;
  // The time by which the readings so far are within their share.
  uint64_t paidNs_ = 0;
};

}  // namespace gpu_tracer
