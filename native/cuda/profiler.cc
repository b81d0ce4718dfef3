#include "cuda/profiler.h"

#include <chrono>
#include <thread>

#include "cuda/driver.h"
#include "cuda/guest_calls.h"

namespace gpu_tracer::cuda {
namespace {

constexpr RecordKind kRecordKinds[] = {RecordKind::kKernel, RecordKind::kCopy, RecordKind::kPeerCopy,
                                       RecordKind::kFill};
constexpr ResourceEvent kResourceEvents[] = {ResourceEvent::kContextCreated, ResourceEvent::kModuleLoaded,
                                             ResourceEvent::kGraphNodeCreated};

constexpr uint64_t kMostWaitForMeasureNs = 250'000'000;

// The callbacks for buffers have no parameter for this.
ActivityBuffers* buffers = nullptr;

// What the tracer knows of the call that this thread entered last.
struct DuringCall {
  uint32_t id;
  uint32_t correlation;
  // 0 once it has returned.
  uint64_t startNs;
  // That of the Switches, at its entry.
  uint32_t pauseCount;
  // Its stream is being captured, so the work went into a graph and has not been launched.
  bool addedGraphNode = false;
  // CUDA loads a kernel's module, and compiles it if it must, when the kernel is first launched.
  bool loadedModule = false;

  // These are for the launch of a graph.
  uint32_t graph = 0;
  GraphKind graphKind = GraphKind::kPlain;
  bool isInBodyBudget = false;
  bool pausedKernels = false;
};
thread_local DuringCall duringCall{};
// CUPTI also reports the calls that are made inside a callback, which are not the program's.
thread_local bool isInCallback = false;

}  // namespace

Result Profiler::attach() {
  if (const Result result = switches_.subscribe(callback, this); result != Result::kSuccess) return result;
  findCalls();
  bodyBudget_.enlarge(cupti_);
  buffers = &buffers_;
  Result result = cupti_.registerTimestampCallback(platform::hostNs);
  if (result == Result::kSuccess) {
    result = cupti_.registerCallbacks([](uint8_t** buffer, size_t* size,
                                         size_t* maxRecords) { buffers->lend(*buffer, *size, *maxRecords); },
                                      [](Handle, uint32_t, uint8_t* buffer, size_t, size_t usedSize) {
                                        buffers->takeBack(buffer, usedSize);
                                      });
  }
  if (result == Result::kSuccess) result = start();
  if (result == Result::kSuccess) {
    redirectGuestCalls(cupti_, switches_, guest_, buffers_);
  } else {
    setEnabled(false);
    switches_.unsubscribe();
  }
  return result;
}

// The calls are found by name, because each version of CUPTI has more of them.
void Profiler::findCalls() {
  calls_.resize(Switches::kCallbacks);
  for (uint32_t id = 1; id < calls_.size(); id++) {
    const char* name = nullptr;
    if (cupti_.getCallbackName(Domain::kDriverApi, id, &name) != Result::kSuccess || name == nullptr)
      continue;
    if (const Call* call = findCall(name))
      calls_[id] = {call, id, process_.names().intern(plainName(name)), usesPerThreadStream(name)};
  }
}

Result Profiler::start() {
  const std::lock_guard lock(enableMutex_);
  return enabled_ || isDetached_ ? Result::kSuccess : setEnabled(true);
}

void Profiler::stopIfUnwanted() {
  const std::lock_guard enableLock(enableMutex_);
  if (!enabled_) return;
  for (Device* device : devices()) {
    if (device->isTraced()) return;
  }
  // The records are now the other profiler's to turn off.
  if (buffers_.isTakenOver()) return;
  setEnabled(false);
  noteGap();
}

void Profiler::noteGap() {
  pending_.noteGap();
  graphs_.noteGap();
}

Result Profiler::setEnabled(bool enabled) {
  enabled_ = enabled;
  // A thread that was in a call when the tracer was turned off has not ended its pause.
  if (enabled) switches_.resumeKernels(true);
  buffers_.keepOnlyUpTo(enabled ? UINT32_MAX : guest_.lastLaunch());
  Result failure = Result::kSuccess;
  const auto note = [&failure](Result result) { failure = result != Result::kSuccess ? result : failure; };
  const auto setRecords = [&] {
    for (const RecordKind kind : kRecordKinds) note(switches_.setRecords(Client::kTracer, enabled, kind));
  };
  // Every call that the callbacks see must have its records.
  if (enabled) setRecords();
  for (const ResourceEvent event : kResourceEvents)
    note(switches_.setCallback(Client::kTracer, enabled, Domain::kResource, static_cast<uint32_t>(event)));
  for (uint32_t id = 0; id < calls_.size(); id++) {
    if (calls_[id].call != nullptr)
      note(switches_.setCallback(Client::kTracer, enabled, Domain::kDriverApi, id));
  }
  if (!enabled) setRecords();
  return failure;
}

void Profiler::callback(void* self, Domain domain, uint32_t id, const void* data) {
  auto& profiler = *static_cast<Profiler*>(self);
  if (!profiler.process_.isCurrent() || isInCallback) return;
  isInCallback = true;
  const Switches& switches = profiler.switches_;
  const bool isOurs = switches.wantsCallback(Client::kTracer, domain, id);
  const auto* const call = domain == Domain::kDriverApi ? static_cast<const CallData*>(data) : nullptr;
  // The guest's callbacks lie outside the tracer's, so that their time is not the call's.
  if (call != nullptr && call->isExit != 0 && duringCall.startNs != 0 &&
      call->correlation == duringCall.correlation && id == duringCall.id)
    profiler.onExit(profiler.calls_[id], *call);
  if (switches.wantsCallback(Client::kGuest, domain, id)) callGuest(domain, id, data);
  if (isOurs && call != nullptr && call->isExit == 0) profiler.onEntry(profiler.calls_[id], *call);
  if (isOurs && domain == Domain::kResource)
    profiler.onResource(static_cast<ResourceEvent>(id), *static_cast<const ResourceData*>(data));
  isInCallback = false;
}

void Profiler::onResource(ResourceEvent event, const ResourceData& data) {
  if (event == ResourceEvent::kGraphNodeCreated) duringCall.addedGraphNode = true;
  if (event == ResourceEvent::kModuleLoaded) {
    duringCall.loadedModule = true;
    if (data.module != nullptr && data.module->cubin != nullptr)
      code_.addModule({data.module->cubin, data.module->cubinSize});
  }
  if (event != ResourceEvent::kContextCreated) return;
  const std::lock_guard lock(mutex_);
  deviceOf(data.context).clearLoss();
}

void Profiler::onEntry(const Watched& watched, const CallData& data) {
  const Call& call = *watched.call;
  duringCall = {watched.id, data.correlation, 0, switches_.pauseCount()};
  if (call.launches != Launches::kNothing) {
    pending_.begin(data.correlation);
    guest_.noteLaunch(data.correlation);
  }
  if (call.launches == Launches::kGraph) prepareGraphLaunch(handleAt(data.parameters, 0));
  if (call.effect == Effect::kMayEndContext) {
    for (Device* device : devices()) device->forgetContext();
  }
  duringCall.startNs = process_.hostSpans().now();
}

void Profiler::prepareGraphLaunch(Handle executable) {
  duringCall.graph = graphs_.idOf(executable);
  duringCall.graphKind = graphs_.kindOf(duringCall.graph);
  if (duringCall.graphKind != GraphKind::kConditional) return;
  // The GPU has the earlier launches to work on meanwhile.
  if (bodyBudget_.lacksMeasure(duringCall.graph) && bodyBudget_.mayWaitForMeasure(duringCall.graph)) {
    const uint64_t deadlineNs = platform::hostNs() + kMostWaitForMeasureNs;
    while (pending_.collect() && bodyBudget_.lacksMeasure(duringCall.graph) &&
           platform::hostNs() < deadlineNs)
      std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  duringCall.isInBodyBudget = bodyBudget_.admitLaunch(duringCall.graph);
  if (duringCall.isInBodyBudget) return;
  duringCall.pausedKernels = true;
  switches_.pauseKernels();
  if (warnedOfBudget_.exchange(true)) return;
  process_.bus().warn(
      {},
      "Some launches of graphs with conditional nodes have no times, because CUPTI has room for only "
      "so many runs of their kernels in a process. Trace a shorter run to see them all.");
}

void Profiler::noteEffect(Effect effect, const CallData& data) {
  if (effect == Effect::kInstantiates)
    graphs_.noteInstantiated(handleAt(handleAt(data.parameters, 0), 0), handleAt(data.parameters, 1));
  if (effect == Effect::kSwitchesNode) graphs_.noteSwitchedNode(handleAt(data.parameters, 0));
  if (effect == Effect::kCreatesCondition && cupti_.version < kCuda12Point6) detach();
}

// These versions give no records of a conditional body, and cannot be kept from overrunning the buffer that
// body_budget.h describes. The program is safe only if CUPTI has left before the graph is instantiated.
void Profiler::detach() {
  const std::lock_guard lock(enableMutex_);
  if (isDetached_ || !restoreGuestCalls()) return;
  isDetached_ = true;
  enabled_ = false;
  pending_.stop();
  cupti_.finalize();
  Bytes record;
  RecordWriter(record, RecordType::kWarning)
      .text(
          "CUDA is not traced from here on, because the program makes a graph with conditional nodes, and a "
          "CUPTI from before CUDA 12.6 can damage its memory then. Use a newer CUPTI.");
  process_.bus().define({}, record);
}

void Profiler::onExit(const Watched& watched, const CallData& data) {
  const Call& call = *watched.call;
  const Period period{duringCall.startNs, process_.hostSpans().end(call.activity, duringCall.startNs)};
  if (duringCall.pausedKernels) switches_.resumeKernels();
  std::optional<Launch> launch = launchOf(watched, data, period);

  HostSpan span{watched.name, duringCall.loadedModule ? Activity::kCompile : call.activity, period.fromNs,
                period.untilNs, call.bytesOf(data.parameters)};
  if (span.activity == Activity::kSubmit && !launch)
    span.activity = duringCall.addedGraphNode ? Activity::kRecord : Activity::kOther;
  if (span.activity != Activity::kSubmit && launch) {
    span.flagName = "submits";
    span.flag = true;
  }
  if (process_.hostSpans().isWanted()) span.thread = process_.hostSpans().idOfThisThread();
  if (duringCall.isInBodyBudget && !launch) bodyBudget_.finishLaunch(duringCall.graph, 0);
  pending_.end(data.correlation, std::move(launch), span);
  duringCall = {};
  if (*data.result == 0 && call.effect != Effect::kNone) noteEffect(call.effect, data);

  if (isCrash(*data.result) && data.context != nullptr) {
    const std::lock_guard lock(mutex_);
    deviceOf(data.context).markLost();
  }
  process_.addHostNs(platform::hostNs() - period.untilNs);
}

std::optional<Launch> Profiler::launchOf(const Watched& watched, const CallData& data, Period call) {
  if (watched.call->launches == Launches::kNothing || *data.result != 0 || duringCall.addedGraphNode ||
      data.context == nullptr)
    return std::nullopt;
  Launch launch;
  cupti_.getStreamIdEx(data.context, watched.call->streamOf(data.parameters), watched.perThreadStream ? 1 : 0,
                       &launch.streamId);
  launch.stream = &streamOf(data, launch.streamId);
  Device& device = launch.stream->device();
  device.noteContext(data.context);
  if (device.isClosed()) {
    process_.noteUntracedSubmit();
    return std::nullopt;
  }
  launch.what = watched.call->launches;
  launch.correlation = data.correlation;
  launch.call = call;
  launch.hostNs = process_.takeHostNs();
  launch.detail = device.detail();
  if (launch.detail > Detail::kSubmit) launch.ranges = openRanges();
  if (launch.ranges) {
    for (const auto& range : *launch.ranges) range->launches++;
  }
  describeWork(watched, data, launch);
  return launch;
}

// Says which records are to come, and adds an end marker if they will not show the launch's end.
void Profiler::describeWork(const Watched& watched, const CallData& data, Launch& launch) {
  const Call& call = *watched.call;
  const GraphKind graphKind = duringCall.graphKind;
  const bool isGraph = call.launches == Launches::kGraph;
  bool mayLaunchWork = isGraph && code_.anyLaunchesWork();
  if (call.launches == Launches::kKernel) {
    launch.nameInDriver = data.symbolName;
    mayLaunchWork =
        code_.anyLaunchesWork() && data.symbolName != nullptr && code_.launchesWork(data.symbolName);
  }
  if (call.launches == Launches::kUnrecorded) launch.unrecorded = Unrecorded::kAll;
  if (graphKind == GraphKind::kUnknown) launch.unrecorded = Unrecorded::kPossible;
  if (graphKind == GraphKind::kUnknown || graphKind == GraphKind::kConditional)
    launch.graph = duringCall.graph;
  launch.isInBodyBudget = duringCall.isInBodyBudget;

  const bool metPause = duringCall.pauseCount % 2 != 0 || duringCall.pauseCount != switches_.pauseCount();
  if (metPause && isGraph) {
    launch.loss = DropReason::kNoRecord;
  } else if (metPause && call.launches == Launches::kKernel) {
    launch.lossIfEmpty = DropReason::kNoRecord;
  } else if (call.surelyHasRecord(data.parameters)) {
    launch.lossIfEmpty = DropReason::kOtherProfiler;
    buffers_.noteRecord();
  } else if (isGraph && graphKind == GraphKind::kPlain) {
    launch.lossIfEmpty = DropReason::kOtherProfiler;
  }

  if (!mayLaunchWork && launch.graph == 0 && launch.unrecorded == Unrecorded::kNone && !metPause) return;
  if (markers_.put(data.contextId, call.streamOf(data.parameters), watched.perThreadStream)) {
    launch.marker.queuedNs = launch.call.untilNs = platform::hostNs();
  } else if (launch.graph != 0) {
    launch.loss = DropReason::kDroppedByDriver;
  }
}

std::vector<Device*> Profiler::devices() {
  const std::lock_guard lock(mutex_);
  std::vector<Device*> all;
  all.reserve(devices_.size());
  for (const auto& [ordinal, device] : devices_) all.push_back(device.get());
  return all;
}

Device& Profiler::deviceOf(Handle context) {
  uint32_t ordinal = 0;
  cupti_.getDeviceId(context, &ordinal);
  std::shared_ptr<Device>& device = devices_[ordinal];
  if (!device) {
    device = std::make_shared<Device>(process_, *this, ordinal);
    process_.addDevice(device);
  }
  return *device;
}

Stream& Profiler::streamOf(const CallData& data, uint32_t id) {
  const std::lock_guard lock(mutex_);
  const Streams::Key key{data.contextId, id};
  Stream* const known = streams_.find(key);
  Stream& stream = known != nullptr ? *known : streams_.add(key, deviceOf(data.context));
  if (!stream.device().isClosed()) stream.expectLaunch();
  return stream;
}

}  // namespace gpu_tracer::cuda
