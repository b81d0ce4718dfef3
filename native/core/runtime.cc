#include "core/runtime.h"

#include <algorithm>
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

// lib/cli/run/environment.ts sets these variables for the whole process tree.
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
  const std::string failure = runFile_->open(limit.joinMode());
  if (!failure.empty()) {
    platform::printError("gpu-tracer: Process " + std::to_string(platform::processId()) +
                         " is not traced: cannot open " + path + ": " + failure + ".\n");
    return;
  }
  addFile(runFile_);
  // A record must fit in the file together with the names of its zones.
  constexpr uint64_t kRecordsPerLimit = 128;
  if (limit.bytes != 0) maxRecordBytes_ = std::min<uint64_t>(maxRecordBytes_, limit.bytes / kRecordsPerLimit);
  const Detail detail = std::min(static_cast<Detail>(setting("DETAIL")), Detail::kDraw);
  demand({{},
          detail,
          kDefaultMaxPendingZones,
          static_cast<uint32_t>(setting("COUNTERS")),
          setting("COUNTER_INTERVAL_NS")});
}

void Runtime::noteDevice(bool traced) {
  if (traced) {
    tracedDevices_++;
  } else {
    late_ = true;
  }
}

void Runtime::noteUntracedSubmit() {
  if (!finished_ || submittedAfterFinish_.exchange(true)) return;
  for (const auto& file : files()) {
    file->warn(
        "The program submitted GPU work while it was exiting, from an exit handler or a static destructor. "
        "That work is not in the trace. Do it before main() returns to see it.");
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
  for (const auto& [id, device] : devices_) configure(*device);
}

void Runtime::configure(Device& device) {
  Detail detail = Detail::kZones;
  uint32_t maxPendingZones = 0;
  uint32_t counters = 0;
  uint64_t intervalNs = UINT64_MAX;
  for (const Demand& each : demands_) {
    if (!each.scope.includes(device.topic())) continue;
    counters |= each.counters;
    if (each.counters != 0) intervalNs = std::min(intervalNs, each.counterIntervalNs);
    // `run` hears of a device that the layer does not see, but has no say over its zones.
    if (each.scope.session == 0 && !device.topic().attached) continue;
    detail = std::max(detail, each.detail);
    maxPendingZones = std::max(maxPendingZones, each.maxPendingZones);
  }
  sampler_.want(device, finished_ ? 0 : counters, intervalNs);
  const bool watched = maxPendingZones > 0 && !finished_;
  device.configure(watched, watched ? detail : Detail::kZones,
                   watched ? maxPendingZones : kDefaultMaxPendingZones);
}

void Runtime::addDevice(const std::shared_ptr<Device>& device) {
  finishBeforeOtherExitHandlers();
  {
    const std::lock_guard lock(mutex_);
    devices_[device->topic().device] = device;
    configure(*device);
  }
  wakeCollector();
}

void Runtime::removeDevice(const Device& device) {
  sampler_.settle();
  {
    const std::lock_guard lock(mutex_);
    devices_.erase(device.topic().device);
    sampler_.forget(device);
    stream_.forgetDevice(device.topic().device);
  }
  // It ends if that was the last.
  wakeCollector();
}

std::vector<std::shared_ptr<Device>> Runtime::devices(const Scope& scope) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Device>> found;
  for (const auto& [id, device] : devices_) {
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

bool Runtime::writesTo(const std::string& path) {
  const auto all = files();
  return std::any_of(all.begin(), all.end(), [&](const auto& file) { return file->isAt(path); });
}

std::vector<std::shared_ptr<TraceFile>> Runtime::files() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<TraceFile>> live;
  for (const std::weak_ptr<TraceFile>& each : files_) {
    if (auto file = each.lock()) live.push_back(std::move(file));
  }
  return live;
}

Collector::Outlook Runtime::collectorPass() {
  bool busy = false;
  const std::vector<std::shared_ptr<Device>> all = devices({});
  for (const auto& device : all) busy = device->collect() || busy;
  flushFiles();
  if (runFile_ && runFile_->sated() && !std::exchange(leftRun_, true)) withdraw(0);
  if (busy) return Collector::Outlook::kWorkInFlight;
  return all.empty() ? Collector::Outlook::kNoDevices : Collector::Outlook::kIdle;
}

void Runtime::finishBeforeOtherExitHandlers() {
  platform::onExit([] {
    if (Runtime* runtime = instance) runtime->collector_.stop();
  });
}

void Runtime::finish() {
  finished_ = true;
  const uint64_t deadlineNs = platform::hostNs() + kExitWaitNs;
  for (const auto& device : devices({})) {
    device->configure(false, Detail::kZones, kDefaultMaxPendingZones);
    device->wait(stream_.nextSequence(), deadlineNs);
    device->close();
  }
  for (const auto& file : files()) file->finish();
}

}  // namespace gpu_tracer
