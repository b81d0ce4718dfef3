#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "counters/sensors.h"
#include "trace/record_bus.h"

namespace gpu_tracer::counters {

class CounterReader;

// The thread that samples counters. It is separate from the Collector, because a sensor can be slow to
// answer, and that must not delay zones. It starts when a counter is wanted, sleeps while none is, and ends
// with the last device.
//
// Owned by the ProcessState, which is never destroyed. Any thread. Locks are taken in this order: the
// ProcessState's, this one's, the RecordBus's.
class Sampler {
 public:
  // `published` is called after each round, with no lock held.
  Sampler(RecordBus& bus, std::function<void()> published) : bus_(bus), published_(std::move(published)) {}

  // Sets which metrics of a device are wanted, and how often. It calls `identify` the first time that any
  // are.
  void configure(const Origin& device, const std::function<GpuIdentity()>& identify, uint32_t metrics,
                 uint64_t intervalNs);
  // Once it returns, nothing more is published about the device.
  void forget(uint32_t device);
  // Takes a sample now, so that energy is counted up to here. It gives up on a sensor that hangs.
  void sampleNow();

 private:
  struct Watched {
    Origin origin;
    std::shared_ptr<CounterReader> reader;
    uint32_t metrics;
    uint64_t intervalNs;
  };

  void loop();
  void sample(uint32_t device, std::unique_lock<std::mutex>& lock);
  // The shortest interval that any device needs; 0 if no metric is wanted.
  uint64_t intervalNs() const;

  RecordBus& bus_;
  const std::function<void()> published_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<uint32_t, Watched> watched_;
  bool started_ = false;
  // Extra rounds of sampling are numbered. These are the last one that was asked for, the last that is done,
  // and the last for which sampleNow() stopped waiting.
  uint64_t asked_ = 0;
  uint64_t answered_ = 0;
  uint64_t abandoned_ = 0;
};

}  // namespace gpu_tracer::counters
