#include "vulkan/layer/hooks/recording_timer.h"

#include <algorithm>

#include "vulkan/layer/hooks/timed_call.h"

namespace gpu_tracer::layer {
namespace {

constexpr char kRecordingName[] = "recording commands";
// Commands that come more slowly than this have other work between them.
constexpr uint64_t kMostNsPerCommand = 25'000;
// Reading the clock takes longer than most hooks do. It is read for each of a span's first commands, and then
// only once for this many.
constexpr uint32_t kCommandsPerReading = 8;
// A shorter span is not worth its record.
constexpr uint64_t kShortestRecordingNs = 20'000;

}  // namespace

void RecordingTimer::begin() { startSpan(startOfSpan(device_)); }

void RecordingTimer::startSpan(uint64_t nowNs) {
  startNs_ = lastNs_ = nowNs;
  readings_ = 0;
  stride_ = countdown_ = nowNs != 0 ? 1 : UINT32_MAX;
}

void RecordingTimer::readClock() {
  if (startNs_ == 0) return;
  const uint64_t nowNs = platform::hostNs();
  if (nowNs - lastNs_ > kMostNsPerCommand * std::max(1U, stride_ - countdown_)) {
    publish();
    return begin();
  }
  lastNs_ = nowNs;
  stride_ = countdown_ = ++readings_ < kCommandsPerReading ? 1 : kCommandsPerReading;
}

void RecordingTimer::end() {
  extend();
  publish();
  startSpan(0);
}

void RecordingTimer::publish() {
  if (lastNs_ - startNs_ < kShortestRecordingNs || !device_.traced->process().isCurrent()) return;
  HostSpan span{0, Activity::kRecord, startNs_, lastNs_};
  publishSpan(device_, kRecordingName, span);
}

}  // namespace gpu_tracer::layer
