#include "session/process_state.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "util/containers.h"

namespace gpu_tracer {
namespace {

// At exit, how long to wait for the fences of work that the program already knows to be finished.
constexpr uint64_t kExitWaitNs = 250'000'000;

constexpr DeviceSettings kUntraced{false, Detail::kZones, ProcessState::kDefaultMaxPendingZones};

std::mutex creationMutex;
std::atomic<ProcessState*> instance{nullptr};

void forgetInChild() {
  // The parent's state is kept reachable, so that leak checkers do not report it.
  static auto& inherited = *new std::vector<ProcessState*>;
  inherited.push_back(instance.exchange(nullptr));
  creationMutex.unlock();
}

thread_local bool isCollectorThread = false;
thread_local bool skipsDevices = false;

}  // namespace

ProcessState& ProcessState::get() {
  if (ProcessState* process = instance) return *process;
  const std::lock_guard lock(creationMutex);
  static std::once_flag registered;
  std::call_once(registered, [] {
    platform::onFork([] { creationMutex.lock(); }, [] { creationMutex.unlock(); }, forgetInChild);
    finishBeforeOtherExitHandlers();
  });
  if (instance == nullptr) instance = new ProcessState;
  return *instance;
}

bool ProcessState::isCurrent() const { return instance.load(std::memory_order_relaxed) == this; }

void ProcessState::skipNewDevices(bool skips) { skipsDevices = skips; }

bool ProcessState::skipsNewDevices() { return skipsDevices; }

ProcessState::ProcessState() { joinRunTrace(); }

// lib/cli/run/environment.ts sets these variables for the whole process tree.
void ProcessState::joinRunTrace() {
  const std::string path = platform::environmentVariable("GPU_TRACER_RUN_TRACE");
  // With that API, JavaScript writes the trace, and the layer would add the same work a second time.
  if (path.empty() || platform::environmentVariable("GPU_TRACER_RUN_API") == "webgpu") return;
  const auto setting = [](const std::string& name) -> uint64_t {
    return std::strtoull(platform::environmentVariable(("GPU_TRACER_RUN_" + name).c_str()).c_str(), nullptr,
                         10);
  };
  const SizeLimit limit{setting("MAX_BYTES"), setting("KEEPS_NEWEST") != 0};
  const uint64_t delayNs = setting("DELAY_NS");
  const uint64_t durationNs = setting("DURATION_NS");
  const auto filter = delayNs + durationNs > 0
                          ? std::make_shared<TimeFilter>(setting("START_NS"), delayNs, durationNs)
                          : nullptr;
  const FileForm form(platform::environmentVariable("GPU_TRACER_RUN_PATHS"), setting("ID"));
  runFile_ = std::make_shared<TraceFile>(bus_, Scope{}, path, form, limit, filter);
  const std::string failure = runFile_->open(limit.joinMode());
  if (!failure.empty()) {
    platform::printError("gpu-tracer: Process " + std::to_string(platform::processId()) +
                         " is not traced: cannot open " + path + ": " + failure + ".\n");
    return;
  }
  addFile(runFile_);
  keepsShaders_ = setting("SHADERS") != 0;
  hasGpuMetrics_ = setting("GPU_METRICS") != 0;
  if (setting("CPU") != 0) hostSpans_.sampleNativeCode(stacks_);
  // A record must fit in the file together with the names of its zones.
  constexpr uint64_t kRecordsPerLimit = 128;
  if (limit.bytes != 0) maxRecordBytes_ = std::min<uint64_t>(maxRecordBytes_, limit.bytes / kRecordsPerLimit);
  const Detail detail = std::min(static_cast<Detail>(setting("DETAIL")), Detail::kDraw);
  const uint64_t fullUntilNs = setting("FULL_UNTIL_NS");
  setRequest({{},
              detail,
              kDefaultMaxPendingZones,
              static_cast<uint32_t>(setting("COUNTERS")),
              setting("COUNTER_INTERVAL_NS"),
              {static_cast<uint32_t>(setting("OVERHEAD_PPM")), fullUntilNs != 0, fullUntilNs}});
}

void ProcessState::noteUntracedSubmit() {
  if (!finished_ || submittedAfterFinish_.exchange(true)) return;
  for (const auto& file : files()) {
    file->warn(
        "The program submitted GPU work while it was exiting, from an exit handler or a static destructor. "
        "That work is not in the trace. Do it before main() returns to see it.");
  }
}

void ProcessState::setRequest(const TraceRequest& request) {
  if (request.scope.device == 0) tracesAutomatically_ = true;
  const std::lock_guard lock(mutex_);
  eraseIf(requests_, [&](const TraceRequest& each) { return each.scope.session == request.scope.session; });
  requests_.push_back(request);
  configureDevices();
}

void ProcessState::removeRequest(uint32_t session) {
  if (session != 0) sampler_.sampleNow();
  const std::lock_guard lock(mutex_);
  eraseIf(requests_, [&](const TraceRequest& each) { return each.scope.session == session; });
  configureDevices();
}

std::optional<Scope> ProcessState::scopeOf(uint32_t session) {
  const std::lock_guard lock(mutex_);
  for (const TraceRequest& each : requests_) {
    if (each.scope.session == session) return each.scope;
  }
  return std::nullopt;
}

Detail ProcessState::finestDetail() {
  const std::lock_guard lock(mutex_);
  Detail finest = Detail::kZones;
  for (const TraceRequest& each : requests_) finest = std::max(finest, each.detail);
  return finest;
}

void ProcessState::configureDevices() {
  const auto timesSubmits = [](const TraceRequest& each) { return each.detail >= Detail::kSubmit; };
  hostSpans_.setWanted(!finished_ && std::any_of(requests_.begin(), requests_.end(), timesSubmits));
  for (const auto& [id, device] : devices_) configure(*device);
}

void ProcessState::configure(TracedDevice& device) {
  Detail detail = Detail::kZones;
  uint32_t maxPendingZones = 0;
  uint32_t counters = 0;
  uint64_t intervalNs = UINT64_MAX;
  OverheadLimit overhead;
  bool hasChosenLimit = false;
  bool timesEverything = false;
  for (const TraceRequest& each : requests_) {
    if (!each.scope.includes(device.origin())) continue;
    counters |= each.counters;
    if (each.counters != 0) intervalNs = std::min(intervalNs, each.counterIntervalNs);
    // `run` gets the records of a device that the program handed to a tracer, but does not set its detail.
    if (each.scope.session == 0 && !device.origin().automatic) continue;
    detail = std::max(detail, each.detail);
    if (each.overhead.ppm > overhead.ppm) overhead = each.overhead;
    hasChosenLimit = hasChosenLimit || (each.overhead.ppm != 0 && !each.overhead.isDefault);
    timesEverything = timesEverything || (each.overhead.ppm == 0 && each.detail >= Detail::kBarrier);
    maxPendingZones = std::max(maxPendingZones, each.maxPendingZones);
  }
  sampler_.configure(
      device.origin(), [&device] { return device.identify(); }, finished_ ? 0 : counters, intervalNs);
  const DeviceSettings traced{true, detail, maxPendingZones, timesEverything ? OverheadLimit{} : overhead,
                              timesEverything && hasChosenLimit};
  device.configure(maxPendingZones > 0 && !finished_ ? traced : kUntraced);
}

void ProcessState::addDevice(const std::shared_ptr<TracedDevice>& device) {
  finishBeforeOtherExitHandlers();
  {
    const std::lock_guard lock(mutex_);
    devices_[device->origin().device] = device;
    configure(*device);
  }
  wakeCollector();
}

void ProcessState::removeDevice(const TracedDevice& device) {
  modelRuns_.releaseDevice(device.origin().device);
  sampler_.sampleNow();
  {
    const std::lock_guard lock(mutex_);
    devices_.erase(device.origin().device);
    sampler_.forget(device.origin().device);
    bus_.forgetDevice(device.origin().device);
  }
  // The collector's thread ends if that was the last device.
  wakeCollector();
}

std::vector<std::shared_ptr<TracedDevice>> ProcessState::devices(const Scope& scope) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<TracedDevice>> found;
  for (const auto& [id, device] : devices_) {
    if (scope.includes(device->origin())) found.push_back(device);
  }
  return found;
}

void ProcessState::addFile(const std::shared_ptr<TraceFile>& file) {
  const std::lock_guard lock(mutex_);
  eraseIf(files_, [](const std::weak_ptr<TraceFile>& each) { return each.expired(); });
  files_.push_back(file);
}

void ProcessState::flushFiles() {
  for (const auto& file : files()) file->flush();
}

bool ProcessState::writesTo(const std::string& path) {
  const auto all = files();
  return std::any_of(all.begin(), all.end(), [&](const auto& file) { return file->isAt(path); });
}

std::vector<std::shared_ptr<TraceFile>> ProcessState::files() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<TraceFile>> live;
  for (const std::weak_ptr<TraceFile>& each : files_) {
    if (auto file = each.lock()) live.push_back(std::move(file));
  }
  return live;
}

void ProcessState::addHostNs(uint64_t ns) {
  if (!isCollectorThread) hostNs_.fetch_add(ns, std::memory_order_relaxed);
}

Collector::Activity ProcessState::collectorPass() {
  isCollectorThread = true;
  const uint64_t startNs = platform::hostNs();
  const std::vector<std::shared_ptr<TracedDevice>> all = devices({});
  bool busy = hostSpans_.collect() && !all.empty();
  for (const auto& device : all) busy = device->collect() || busy;
  flushFiles();
  if (runFile_ && runFile_->isDone() && !std::exchange(leftRun_, true)) removeRequest(0);
  backgroundNs_.fetch_add(platform::hostNs() - startNs, std::memory_order_relaxed);
  if (busy) return Collector::Activity::kWorkInFlight;
  return all.empty() ? Collector::Activity::kNoDevices : Collector::Activity::kIdle;
}

void ProcessState::finishBeforeOtherExitHandlers() { platform::onExit(finishAtExit); }

void ProcessState::finishAtExit() {
  if (ProcessState* process = instance) process->collector_.stop();
}

void ProcessState::finish() {
  finished_ = true;
  hostSpans_.collect();
  hostSpans_.setWanted(false);
  const uint64_t deadlineNs = platform::hostNs() + kExitWaitNs;
  for (const auto& device : devices({})) {
    device->configure(kUntraced);
    device->wait(bus_.nextSequence(), deadlineNs, nullptr);
    device->close();
  }
  for (const auto& file : files()) file->finish();
}

}  // namespace gpu_tracer
