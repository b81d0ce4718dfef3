#include "cuda/profiler.h"

#include "cuda/driver.h"

namespace gpu_tracer::cuda {
namespace {

// CUDA 13.2 has 850 calls.
constexpr uint32_t kMostCalls = 2048;

constexpr RecordKind kRecordKinds[] = {RecordKind::kKernel, RecordKind::kCopy, RecordKind::kPeerCopy,
                                       RecordKind::kFill};
constexpr ResourceEvent kResourceEvents[] = {ResourceEvent::kContextCreated, ResourceEvent::kModuleLoaded,
                                             ResourceEvent::kGraphNodeCreated};

// The callbacks for buffers have no parameter for this.
ActivityBuffers* buffers = nullptr;

// What has happened on this thread since it entered its latest call.
struct DuringCall {
  // Its stream is being captured, so the work went into a graph and has not been launched.
  bool addedGraphNode;
  // CUDA loads a kernel's module, and compiles it if it must, when the kernel is first launched.
  bool loadedModule;
};
thread_local DuringCall duringCall{};

}  // namespace

Result Profiler::attach() {
  if (const Result result = cupti_.subscribe(&subscriber_, callback, this); result != Result::kSuccess)
    return result;
  findCalls();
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
  if (result == Result::kSuccess) return result;
  setEnabled(false);
  cupti_.unsubscribe(subscriber_);
  return result;
}

// The calls are found by name, because each version of CUPTI has more of them.
void Profiler::findCalls() {
  calls_.resize(kMostCalls);
  for (uint32_t id = 1; id < kMostCalls; id++) {
    const char* name = nullptr;
    if (cupti_.getCallbackName(Domain::kDriverApi, id, &name) != Result::kSuccess || name == nullptr)
      continue;
    if (const Call* call = findCall(name))
      calls_[id] = {call, process_.names().intern(plainName(name)), usesPerThreadStream(name)};
  }
}

Result Profiler::start() {
  const std::lock_guard lock(enableMutex_);
  return enabled_ ? Result::kSuccess : setEnabled(true);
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
  pending_.noteGap();
}

Result Profiler::setEnabled(bool enabled) {
  enabled_ = enabled;
  if (enabled) enabledAtNs_ = platform::hostNs();
  Result failure = Result::kSuccess;
  const auto note = [&failure](Result result) { failure = result != Result::kSuccess ? result : failure; };
  const auto setRecords = [&] {
    for (const RecordKind kind : kRecordKinds) note(enabled ? cupti_.enable(kind) : cupti_.disable(kind));
  };
  // Every call that the callbacks see must have its records.
  if (enabled) setRecords();
  const uint32_t flag = enabled ? 1 : 0;
  for (const ResourceEvent event : kResourceEvents)
    note(cupti_.enableCallback(flag, subscriber_, Domain::kResource, static_cast<uint32_t>(event)));
  for (uint32_t id = 0; id < calls_.size(); id++) {
    if (calls_[id].call != nullptr) note(cupti_.enableCallback(flag, subscriber_, Domain::kDriverApi, id));
  }
  if (!enabled) setRecords();
  return failure;
}

void Profiler::callback(void* self, Domain domain, uint32_t id, const void* data) {
  auto& profiler = *static_cast<Profiler*>(self);
  if (!profiler.process_.isCurrent()) return;
  if (domain == Domain::kResource)
    return profiler.onResource(static_cast<ResourceEvent>(id), *static_cast<const ResourceData*>(data));
  if (domain != Domain::kDriverApi || id >= kMostCalls || profiler.calls_[id].call == nullptr) return;
  const auto& call = *static_cast<const CallData*>(data);
  return call.isExit != 0 ? profiler.onExit(profiler.calls_[id], call)
                          : profiler.onEntry(profiler.calls_[id], call);
}

void Profiler::onResource(ResourceEvent event, const ResourceData& data) {
  if (event == ResourceEvent::kGraphNodeCreated) duringCall.addedGraphNode = true;
  if (event == ResourceEvent::kModuleLoaded) duringCall.loadedModule = true;
  if (event != ResourceEvent::kContextCreated) return;
  const std::lock_guard lock(mutex_);
  deviceOf(data.context).clearLoss();
}

void Profiler::onEntry(const Watched& watched, const CallData& data) {
  duringCall = {false, false};
  if (watched.call->launches != Launches::kNothing) pending_.begin(data.correlation);
  if (watched.call->mayEndContext) {
    for (Device* device : devices()) device->forgetContext();
  }
  *data.scratch = platform::hostNs();
}

void Profiler::onExit(const Watched& watched, const CallData& data) {
  const Period period{*data.scratch, platform::hostNs()};
  // The call began before the callbacks were turned on.
  if (period.fromNs < enabledAtNs_ || period.fromNs > period.untilNs) return;
  const Call& call = *watched.call;
  std::optional<Launch> launch = launchOf(watched, data, period);

  HostSpan span{watched.name, duringCall.loadedModule ? Activity::kCompile : call.activity, period.fromNs,
                period.untilNs, call.bytesOf(data.parameters)};
  if (span.activity == Activity::kSubmit && !launch) span.activity = Activity::kOther;
  if (span.activity != Activity::kSubmit && launch) {
    span.flagName = "submits";
    span.flag = true;
  }
  if (process_.hostSpans().isWanted()) span.thread = process_.hostSpans().idOfThisThread();
  pending_.end(data.correlation, std::move(launch), span);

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
  buffers_.noteLaunch();
  uint32_t id = 0;
  cupti_.getStreamIdEx(data.context, watched.call->streamOf(data.parameters), watched.perThreadStream ? 1 : 0,
                       &id);
  Stream& stream = streamOf(data, id);
  Device& device = stream.device();
  device.noteContext(data.context);
  if (device.isClosed()) {
    process_.noteUntracedSubmit();
    return std::nullopt;
  }
  const Detail detail = device.detail();
  Ranges ranges = detail > Detail::kSubmit ? openRanges() : nullptr;
  if (ranges) {
    for (const auto& range : *ranges) range->launches++;
  }
  return Launch{&stream, watched.call->launches, data.correlation, 0, call, detail, std::move(ranges)};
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
