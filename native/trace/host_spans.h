// Records what the program's threads do and wait for, so that a report can say why the GPU was idle.
//
//   HostSpan span{name, Activity::kWait, spans.start()};
//   ...the call that is timed...
//   if (span.startNs != 0) spans.publish(origin, span);

#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

#include "platform/platform.h"
#include "trace/cpu_clocks.h"
#include "trace/native_samples.h"
#include "trace/record_bus.h"

namespace gpu_tracer {

struct HostSpan {
  NameId name = 0;
  Activity activity = Activity::kOther;
  uint64_t startNs = 0;
  // 0 stands for now.
  uint64_t endNs = 0;

  // Each of the rest is left out of the record if it is 0.
  uint64_t bytes = 0;
  uint32_t stack = 0;
  uint32_t line = 0;
  // The thread was free to do other things meanwhile, as it is while a promise is pending.
  bool isAsync = false;
  // The id of the innermost window in which it was called.
  uint64_t window = 0;
  // The name of the kernel that it compiled.
  NameId kernelName = 0;
  // A fact that has no key of its own, such as "cacheHit".
  std::string_view flagName{};
  bool flag = false;
  // Further attributes, which are encoded already.
  std::string_view attributes{};
  // From idOfThisThread(). Without it, the span belongs to the thread that publishes it.
  std::optional<uint64_t> thread{};
};

// Owned by the ProcessState. Any thread.
class HostSpans {
 public:
  // `published` is called after each span, with no lock held. `addHostNs` is told what reading CPU clocks
  // took.
  HostSpans(RecordBus& bus, std::function<void()> published, std::function<void(uint64_t)> addHostNs)
      : bus_(bus), published_(std::move(published)), addHostNs_(std::move(addHostNs)) {}

  // Call it before the first span.
  void sampleNativeCode(Stacks& stacks) { samples_.emplace(bus_, stacks); }

  // Spans can explain idle time only while every submission is timed.
  void setWanted(bool wanted) { wanted_ = wanted; }
  // Whether anybody would read a span.
  bool isWanted() const { return wanted_.load(std::memory_order_relaxed) && bus_.hasHostReader(); }
  // Returns the time, or 0 if no span is wanted.
  uint64_t start() { return isWanted() ? now() : 0; }
  // The time at which the calling thread enters or leaves a call. It also reads the thread's CPU clock,
  // unless it has just done so or no span is wanted.
  uint64_t now();
  // The same, at the end of a call with this activity.
  uint64_t end(Activity activity, uint64_t startNs);
  void publish(const Origin& origin, const HostSpan& span);
  uint64_t idOfThisThread();
  // For a thread that has samples of JavaScript, and so needs none of native code. Any other has the name
  // that the operating system has for it.
  void nameThisThread(std::string_view name) { defineThread(name); }
  // For each pass of the collector. Returns whether it needs further passes.
  bool collect();

 private:
  // A program may start threads without end. Those past this many share one id.
  static constexpr uint32_t kMaxThreads = 4096;

  uint64_t defineThread(std::optional<std::string_view> name);

  RecordBus& bus_;
  const std::function<void()> published_;
  const std::function<void(uint64_t)> addHostNs_;
  CpuClocks clocks_{bus_};
  std::optional<NativeSamples> samples_;
  std::atomic<bool> wanted_{false};
  std::mutex mutex_;
  uint64_t threads_ = 0;
};

}  // namespace gpu_tracer
