#include "core/core.h"

#include <cstdio>
#include <utility>

#include "core/handle_recorder.h"
#include "core/session.h"

namespace gpu_tracer {
namespace {

class FeedReader final : public api::Feed {
 public:
  explicit FeedReader(std::shared_ptr<gpu_tracer::Feed> feed) : feed_(std::move(feed)) {}

  size_t read(uint8_t* into, size_t capacity) override {
    // What did not fit last time goes first and alone, so that the reader's new buffer is sure to hold it.
    if (taken_.empty()) feed_->take(taken_);
    const size_t size = taken_.size();
    if (size > 0 && size <= capacity) {
      std::memcpy(into, taken_.data(), size);
      taken_.clear();
    }
    return size;
  }
  void release() override { delete this; }

 private:
  ~FeedReader() = default;

  std::shared_ptr<gpu_tracer::Feed> feed_;
  Bytes taken_;
};

std::nullptr_t fail(api::Failure& failure, api::Status status, const std::string& cause) {
  failure.status = status;
  static_cast<void>(std::snprintf(failure.cause, sizeof failure.cause, "%s", cause.c_str()));
  return nullptr;
}

std::shared_ptr<Device> openDevice(const api::SessionOptions& options, api::Failure& failure) {
  DeviceHandles handles{};
  handles.instance = toHandle<VkInstance>(options.instance);
  handles.physicalDevice = toHandle<VkPhysicalDevice>(options.physicalDevice);
  handles.device = toHandle<VkDevice>(options.device);
  handles.hostQueryReset = options.hostQueryReset;
  handles.calibratedTimestamps = options.calibratedTimestamps;
  handles.getInstanceProcAddr = toHandle<PFN_vkGetInstanceProcAddr>(options.getInstanceProcAddr);
  if (handles.getInstanceProcAddr == nullptr) {
    std::string cause = "it has no vkGetInstanceProcAddr";
    void* loader = platform::loadLibrary(platform::loaderName(), cause);
    void* symbol = loader != nullptr ? platform::findSymbol(loader, "vkGetInstanceProcAddr") : nullptr;
    if (symbol == nullptr) return fail(failure, api::Status::kNoLoader, cause);
    handles.getInstanceProcAddr = reinterpret_cast<PFN_vkGetInstanceProcAddr>(symbol);
  }
  handles.getDeviceProcAddr =
      lookUp<PFN_vkGetDeviceProcAddr>(handles.getInstanceProcAddr, handles.instance, {"vkGetDeviceProcAddr"});
  auto device = handles.getDeviceProcAddr != nullptr ? Device::create(Runtime::get(), handles) : nullptr;
  return device ? device : fail(failure, api::Status::kBadDevice, "");
}

// Returns whether any of the queues can be timed.
bool addQueues(Device& device, const api::SessionOptions& options) {
  bool timed = false;
  std::vector<uint32_t> counts(device.familyCount());
  for (size_t i = 0; i < options.queueCount; i++) {
    const api::QueueHandle& given = options.queues[i];
    const Queue& queue =
        device.addQueue(toHandle<VkQueue>(given.queue), given.family, counts[given.family]++, given.name);
    timed = timed || queue.resetMethod() != ResetMethod::kUnsupported;
  }
  return timed;
}

}  // namespace

api::Session* Core::openSession(const api::SessionOptions& options, api::Failure& failure) {
  Runtime& runtime = Runtime::get();
  // Two tracers of one process would each write the same zones.
  static auto& opening = *new std::mutex;
  const std::lock_guard lock(opening);
  if (*options.output != '\0' && runtime.writesTo(options.output))
    return fail(failure, api::Status::kOutputInUse, "");
  Demand demand{
      {runtime.newId(), 0}, static_cast<Detail>(options.detail), options.maxPendingZones, options.counters};
  std::unique_ptr<ZoneRecorder> recorder;
  std::shared_ptr<Device> owned;
  if (options.device != 0) {
    // If the layer traces this device already, the session shares it, so that nothing is timed twice.
    std::shared_ptr<Device> device = layer_.findDevice(toHandle<VkDevice>(options.device));
    if (!device) device = owned = openDevice(options, failure);
    if (!device) return nullptr;
    for (size_t i = 0; i < options.queueCount; i++) {
      if (options.queues[i].family < device->familyCount()) continue;
      if (owned) owned->close();
      return fail(failure, api::Status::kBadFamily,
                  "vulkan.queues[" + std::to_string(i) + "].family is " +
                      std::to_string(options.queues[i].family) + ", but the device has " +
                      std::to_string(device->familyCount()) + " queue families");
    }
    const bool timed = addQueues(*device, options);
    if (owned) recorder = std::make_unique<HandleRecorder>(owned, timed);
    demand.scope.device = device->topic().device;
    demand.detail = Detail::kZones;
  }

  // Work that has finished by now is not the new session's.
  for (const auto& device : runtime.devices(demand.scope)) device->collect();
  auto* session = new Session(runtime, demand, recorder ? std::move(recorder) : layer_.makeRecorder(), owned);
  const std::string cause = *options.output != '\0' ? session->openOutput(options.output) : "";
  if (cause.empty()) return session;
  session->release();
  return fail(failure, api::Status::kOutput, cause);
}

api::Feed* Core::openFeed(uint32_t session, uint32_t zones) {
  Runtime& runtime = Runtime::get();
  const std::optional<Scope> scope = runtime.scopeOf(session);
  return scope ? new FeedReader(runtime.stream().openFeed(*scope, zones)) : nullptr;
}

api::LayerActivity Core::layerActivity() { return Runtime::get().layerActivity(); }

}  // namespace gpu_tracer
