#include "core/runtime.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "core/containers.h"

namespace gpu_tracer {
namespace {

// Work that has finished, but whose fence has not caught up, gets this long at exit.
constexpr uint64_t kExitWaitNs = 250'000'000;

std::mutex creationMutex;
std::atomic<Runtime*> instance{nullptr};

void forgetInChild() {
  // Still reachable, so that leak checkers stay quiet.
  static auto& inherited = *new std::vector<Runtime*>;
  inherited.push_back(instance.exchange(nullptr));
  creationMutex.unlock();
}

}  // namespace

Runtime& Runtime::get() {
  if (Runtime* runtime = instance) return *runtime;
  const std::lock_guard lock(creationMutex);
  static std::once_flag registered;
  std::call_once(registered, [] {
    platform::onFork([] { creationMutex.lock(); }, [] { creationMutex.unlock(); }, forgetInChild);
    finishBeforeOtherExitHandlers();
  });
  if (instance == nullptr) instance = new Runtime;
  return *instance;
}

bool Runtime::current() const { return instance.load(std::memory_order_relaxed) == this; }

Runtime::Runtime() { joinRun(); }

// lib/run/environment.ts sets these variables for the whole process tree.
void Runtime::joinRun() {
  const std::string path = platform::environmentVariable("GPU_TRACER_RUN_TRACE");
  if (path.empty()) return;
  const auto setting = [](const std::string& name) -> uint64_t {
    return std::strtoull(platform::environmentVariable(("GPU_TRACER_RUN_" + name).c_str()).c_str(), nullptr,
                         10);
  };
  const SizeLimit limit{setting("MAX_BYTES"), setting("KEEPS_NEWEST") != 0};
  const Period period(setting("START_NS"), setting("DELAY_NS"), setting("DURATION_NS"));
  runFile_ = std::make_shared<TraceFile>(stream_, Scope{}, path, limit, period);
  // While another process rotates the file, there is none for a moment.
  using Mode = platform::AppendFile::Mode;
  const std::string failure = runFile_->open(limit.keepsNewest ? Mode::kJoinOrCreate : Mode::kJoin);
  if (!failure.empty()) {
    static_cast<void>(std::fprintf(stderr, "gpu-tracer: Process %u is not traced: cannot open %s: %s.\n",
                                   platform::processId(), path.c_str(), failure.c_str()));
    return;
  }
  addFile(runFile_);
  const Detail detail = std::min(static_cast<Detail>(setting("DETAIL")), Detail::kDraw);
  demand({{},
          detail,
          kDefaultMaxPendingZones,
          static_cast<uint32_t>(setting("COUNTERS")),
          setting("COUNTER_INTERVAL_NS")});
}

std::string Runtime::claimQueueName(uint32_t queue, const std::string& wanted) {
  const std::lock_guard lock(mutex_);
  queueNames_.erase(queue);
  std::string name = wanted;
  const auto hasName = [&](const auto& entry) { return entry.second == name; };
  for (int number = 2; std::any_of(queueNames_.begin(), queueNames_.end(), hasName); number++) {
    name = wanted + " #" + std::to_string(number);
  }
  return queueNames_[queue] = name;
}

void Runtime::releaseQueueName(uint32_t queue) {
  const std::lock_guard lock(mutex_);
  queueNames_.erase(queue);
}

void Runtime::noteDevice(bool traced) {
  if (traced) {
    tracedDevices_++;
  } else {
    late_ = true;
  }
}

void Runtime::demand(const Demand& demand) {
  // The layer was not there to count what came before.
  if (demand.scope.device == 0 && !armed_.exchange(true) && demand.scope.session != 0 && instances_ == 0) {
    late_ = platform::vulkanDriverLoaded();
  }
  const std::lock_guard lock(mutex_);
  eraseIf(demands_, [&](const Demand& each) { return each.scope.session == demand.scope.session; });
  demands_.push_back(demand);
  configureDevices();
}

void Runtime::withdraw(uint32_t session) {
  if (session != 0) sampler_.settle();
  const std::lock_guard lock(mutex_);
  eraseIf(demands_, [&](const Demand& each) { return each.scope.session == session; });
  configureDevices();
}

std::optional<Scope> Runtime::scopeOf(uint32_t session) {
  const std::lock_guard lock(mutex_);
  for (const Demand& each : demands_) {
    if (each.scope.session == session) return each.scope;
  }
  return std::nullopt;
}

Detail Runtime::finestDetail() {
  const std::lock_guard lock(mutex_);
  Detail finest = Detail::kZones;
  for (const Demand& each : demands_) finest = std::max(finest, each.detail);
  return finest;
}

void Runtime::configureDevices() {
  for (const std::shared_ptr<Device>& device : devices_) {
    Detail detail = Detail::kZones;
    uint32_t maxPendingZones = 0;
    uint32_t counters = 0;
    uint64_t intervalNs = UINT64_MAX;
    for (const Demand& each : demands_) {
      if (!each.scope.includes(device->topic())) continue;
      counters |= each.counters;
      if (each.counters != 0) intervalNs = std::min(intervalNs, each.counterIntervalNs);
      // `run` hears of a device that the layer does not see, but has no say over its zones.
      if (each.scope.session == 0 && !device->topic().attached) continue;
      detail = std::max(detail, each.detail);
      maxPendingZones = std::max(maxPendingZones, each.maxPendingZones);
    }
    sampler_.want(*device, finished_ ? 0 : counters, intervalNs);
    const bool watched = maxPendingZones > 0 && !finished_;
    device->configure(watched, watched ? detail : Detail::kZones,
                      watched ? maxPendingZones : kDefaultMaxPendingZones);
  }
}

void Runtime::addDevice(const std::shared_ptr<Device>& device) {
  finishBeforeOtherExitHandlers();
  {
    const std::lock_guard lock(mutex_);
    devices_.push_back(device);
    configureDevices();
  }
  wakeCollector();
}

void Runtime::removeDevice(const Device& device) {
  sampler_.settle();
  const std::lock_guard lock(mutex_);
  eraseIf(devices_, [&](const std::shared_ptr<Device>& each) { return each.get() == &device; });
  sampler_.forget(device);
  stream_.forgetDevice(device.topic().device);
}

std::vector<std::shared_ptr<Device>> Runtime::devices(const Scope& scope) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Device>> found;
  for (const std::shared_ptr<Device>& device : devices_) {
    if (scope.includes(device->topic())) found.push_back(device);
  }
  return found;
}

void Runtime::addFile(const std::shared_ptr<TraceFile>& file) {
  const std::lock_guard lock(mutex_);
  eraseIf(files_, [](const std::weak_ptr<TraceFile>& each) { return each.expired(); });
  files_.push_back(file);
}

void Runtime::flushFiles() {
  for (const auto& file : files()) file->flush();
}

std::vector<std::shared_ptr<TraceFile>> Runtime::files() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<TraceFile>> live;
  for (const std::weak_ptr<TraceFile>& each : files_) {
    if (auto file = each.lock()) live.push_back(std::move(file));
  }
  return live;
}

bool Runtime::collectorPass() {
  bool busy = false;
  for (const auto& device : devices({})) busy = device->collect() || busy;
  flushFiles();
  if (runFile_ && runFile_->sated() && !std::exchange(leftRun_, true)) withdraw(0);
  return busy;
}

void Runtime::finishBeforeOtherExitHandlers() {
  platform::onExit([] {
    if (Runtime* runtime = instance) runtime->finish();
  });
}

void Runtime::finish() {
  if (finished_.exchange(true)) return;
  collector_.stop();
  const uint64_t deadlineNs = platform::hostNs() + kExitWaitNs;
  for (const auto& device : devices({})) {
    device->configure(false, Detail::kZones, kDefaultMaxPendingZones);
    device->wait(stream_.nextSequence(), deadlineNs);
    device->close();
  }
  for (const auto& file : files()) file->finish();
}

}  // namespace gpu_tracer
