#include "cuda/device.h"

#include <algorithm>
#include <chrono>

#include "cuda/driver.h"
#include "cuda/profiler.h"

namespace gpu_tracer::cuda {
namespace {

// A wait polls without a pause at first, as CUDA's own do. Then it sleeps for a share of the time that it has
// waited, up to a limit.
constexpr uint64_t kBusyWaitNs = 200'000;
constexpr uint64_t kWaitedPerSleep = 16;
constexpr uint64_t kLongestSleepNs = 2'000'000;
constexpr uint64_t kCrashCheckIntervalNs = 100'000'000;

}  // namespace

Device::Device(ProcessState& process, Profiler& profiler, uint32_t ordinal)
    : process_(process), profiler_(profiler), origin_{process.newId(), true, 0}, gpu_(identifyGpu(ordinal)) {
  Bytes record;
  {
    RecordWriter writer(record, RecordType::kDevice);
    writer.number(origin_.device)
        .text(gpu_.name)
        .text("CUDA " + describeDriverVersion())
        .float64(1)
        .number(1)
        .attribute(AttributeKey::kApi, "CUDA")
        .namedAttribute("timedByDriver", AttributeType::kUnsigned)
        .number(1);
    if (process.hasGpuMetrics()) writer.namedAttribute("gpu", AttributeType::kText).text(gpu_.uuid);
  }
  process.bus().define(origin_, record);
}

void Device::configure(const DeviceSettings& settings) {
  detail_ = settings.detail;
  maxPendingZones_ = settings.maxPendingZones;
  if (traced_.exchange(settings.traced) && !settings.traced) process_.wakeCollector();
  if (settings.overhead.ppm != 0 && !settings.overhead.isDefault && !warnedOfLimit_.exchange(true))
    process_.bus().warn(origin_, "The limit on overhead has no effect on CUDA, where every kernel is timed.");
}

bool Device::collect() {
  profiler_.stopIfUnwanted();
  return profiler_.pending().collect();
}

api::Status Device::wait(uint64_t sequence, uint64_t deadlineNs, const std::atomic<bool>* cancel) {
  const uint64_t startNs = platform::hostNs();
  uint64_t crashCheckNs = startNs + kCrashCheckIntervalNs;
  while (true) {
    profiler_.pending().collect();
    if (profiler_.pending().count(*this, sequence) == 0)
      return lost_ ? api::Status::kDeviceLost : api::Status::kOk;
    if (cancel != nullptr && *cancel) return api::Status::kCancelled;
    const uint64_t nowNs = platform::hostNs();
    if (nowNs >= deadlineNs) return api::Status::kTimeout;
    if (nowNs >= crashCheckNs) {
      checkForCrash();
      crashCheckNs = nowNs + kCrashCheckIntervalNs;
    }
    if (nowNs - startNs < kBusyWaitNs) continue;
    std::this_thread::sleep_for(
        std::chrono::nanoseconds(std::min((nowNs - startNs) / kWaitedPerSleep, kLongestSleepNs)));
  }
}

uint64_t Device::pendingZones() { return profiler_.pending().count(*this, UINT64_MAX); }

bool Device::close() {
  const bool idle = pendingZones() == 0;
  closed_ = true;
  profiler_.pending().abandon();
  process_.removeDevice(*this);
  return idle;
}

void Device::forgetContext() {
  const std::lock_guard lock(contextMutex_);
  context_ = nullptr;
}

void Device::checkForCrash() {
  const std::lock_guard lock(contextMutex_);
  // At exit, when nothing is traced any more, the driver may be shutting down.
  if (Handle context = context_; context != nullptr && traced_ && hasCrashed(context)) markLost();
}

void Device::markLost() {
  if (lost_.exchange(true)) return;
  process_.bus().warnOfLoss(origin_,
                            "A kernel crashed on " + gpu_.name +
                                ", so its unfinished work has no times. compute-sanitizer finds the cause.");
}

}  // namespace gpu_tracer::cuda
