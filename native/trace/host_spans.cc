#include "trace/host_spans.h"

#include <algorithm>
#include <string>

namespace gpu_tracer {
namespace {

// Enough for any span, so that writing one allocates once.
constexpr size_t kRecordBytes = 96;

// Reading a CPU clock is a system call, so a thread lets at least the first of these pass before the next.
// What it does within that time is not told apart. If it has run for long without a pause, it is likely to go
// on, and lets this part of that time pass, up to the second.
constexpr uint64_t kLeastCpuClockIntervalNs = 100'000;
constexpr uint64_t kMostCpuClockIntervalNs = 1'000'000;
constexpr uint64_t kIntervalsInRunningTime = 16;
// A shorter wait found the GPU finished already.
constexpr uint64_t kShortestWaitNs = 10'000;

// The child of a fork has a new HostSpans, which must define the thread again.
thread_local const HostSpans* definedBy = nullptr;
thread_local uint64_t thisThread = 0;
struct CpuClockTimes {
  // When the thread last entered or left a call; 0 if it has never read its CPU clock.
  uint64_t callNs;
  uint64_t dueNs;
};
thread_local CpuClockTimes cpuClockTimes{};

}  // namespace

uint64_t HostSpans::now() {
  const uint64_t nowNs = platform::hostNs();
  if (!isWanted()) return nowNs;
  CpuClockTimes& times = cpuClockTimes;
  // A long call, or a long time between two, may have held a pause.
  if (nowNs < times.dueNs && nowNs - times.callNs < kLeastCpuClockIntervalNs) return times.callNs = nowNs;
  const uint64_t thread = idOfThisThread();
  const uint64_t runningNs = thread != 0 ? clocks_.readOwn(thread, times.callNs == 0) : 0;
  times.callNs = platform::hostNs();
  times.dueNs = times.callNs + std::clamp(runningNs / kIntervalsInRunningTime, kLeastCpuClockIntervalNs,
                                          kMostCpuClockIntervalNs);
  addHostNs_(times.callNs - nowNs);
  return times.callNs;
}

uint64_t HostSpans::end(Activity activity, uint64_t startNs) {
  const uint64_t nowNs = now();
  const bool hasWaited =
      (activity == Activity::kWait || activity == Activity::kReadback) && nowNs - startNs >= kShortestWaitNs;
  // A gap is likely to have begun, and in a pool of threads any of them may be the one to end it.
  if (!hasWaited || !isWanted() || !clocks_.readOthersIfCheap(idOfThisThread(), nowNs)) return nowNs;
  const uint64_t afterNs = platform::hostNs();
  addHostNs_(afterNs - nowNs);
  return afterNs;
}

bool HostSpans::collect() {
  if (isWanted()) clocks_.readOthers(0);
  return samples_ && samples_->publish() && isWanted();
}

void HostSpans::publish(const Origin& origin, const HostSpan& span) {
  const uint64_t endNs = span.endNs != 0 ? span.endNs : end(span.activity, span.startNs);
  if (endNs < span.startNs) return;
  const uint64_t thread = span.thread ? *span.thread : idOfThisThread();
  Bytes bytes;
  bytes.reserve(kRecordBytes);
  {
    RecordWriter record(bytes, RecordType::kHostSpan);
    record.number(thread).number(span.name).uint64(span.startNs).number(endNs - span.startNs);
    const auto add = [&record](AttributeKey key, uint64_t value) {
      if (value != 0) record.attribute(key, value);
    };
    add(AttributeKey::kActivity, static_cast<uint8_t>(span.activity));
    add(AttributeKey::kBytes, span.bytes);
    add(AttributeKey::kStack, span.stack);
    add(AttributeKey::kLine, span.line);
    add(AttributeKey::kAsync, span.isAsync ? 1 : 0);
    add(AttributeKey::kOwner, span.window);
    add(AttributeKey::kName, span.kernelName);
    record.bytes(span.attributes.data(), span.attributes.size());
    if (!span.flagName.empty())
      record.namedAttribute(span.flagName, AttributeType::kUnsigned).number(span.flag ? 1 : 0);
  }
  bus_.publishHostEvent(origin, span.startNs, endNs, bytes);
  published_();
}

uint64_t HostSpans::idOfThisThread() { return definedBy == this ? thisThread : defineThread(std::nullopt); }

uint64_t HostSpans::defineThread(std::optional<std::string_view> name) {
  const auto define = [this](std::string_view text, std::string_view whyNoSamples = {}) {
    Bytes bytes;
    {
      RecordWriter record(bytes, RecordType::kThread);
      record.number(thisThread).text(text);
      if (!whyNoSamples.empty()) record.attribute(AttributeKey::kWhyNoSamples, whyNoSamples);
    }
    bus_.define({}, bytes);
  };
  if (definedBy != this) {
    definedBy = this;
    cpuClockTimes = {};
    const std::lock_guard lock(mutex_);
    thisThread = threads_ < kMaxThreads ? platform::threadId() : 0;
    if (threads_++ == kMaxThreads) define("other threads");
  }
  if (thisThread == 0) return 0;
  if (name) {
    if (samples_) samples_->removeThisThread();
    define(*name);
  } else {
    define(platform::threadName(), samples_ ? samples_->addThisThread() : "");
  }
  return thisThread;
}

}  // namespace gpu_tracer
