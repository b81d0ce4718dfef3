#include "vulkan/own_handles/source.h"

#include "session/process_state.h"
#include "vulkan/layer/source.h"
#include "vulkan/own_handles/handle_recorder.h"
#include "vulkan/own_handles/options.h"

namespace gpu_tracer {
namespace {

std::shared_ptr<Device> openDevice(ProcessState& process, const api::OwnHandles& options,
                                   api::Failure& failure) {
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
  for (size_t i = 0; i < options.queueCount; i++) handles.queueCounts[options.queues[i].family]++;
  auto device = handles.getDeviceProcAddr != nullptr ? Device::create(process, handles) : nullptr;
  return device ? device : fail(failure, api::Status::kBadDevice);
}

// If a queue's family does not exist, it adds none and fills `failure`.
bool addQueues(Device& device, const api::OwnHandles& options, api::Failure& failure) {
  for (size_t i = 0; i < options.queueCount; i++) {
    if (options.queues[i].family < device.familyCount()) continue;
    fail(failure, api::Status::kBadFamily,
         "vulkan.queues[" + std::to_string(i) + "].family is " + std::to_string(options.queues[i].family) +
             ", but the device has " + std::to_string(device.familyCount()) + " queue families");
    return false;
  }
  std::vector<uint32_t> nextIndex(device.familyCount());
  for (size_t i = 0; i < options.queueCount; i++) {
    const api::QueueHandle& given = options.queues[i];
    device.addQueue(toHandle<VkQueue>(given.queue), given.family, nextIndex[given.family]++, given.name);
  }
  return true;
}

class OwnHandlesSource final : public Source {
 public:
  std::string_view name() const override { return api::kOwnHandlesSource; }

  std::unique_ptr<SourceConnection> connect(ProcessState& process, const void* given,
                                            api::Failure& failure) override {
    const auto& options = *static_cast<const api::OwnHandles*>(given);
    // If the layer already traces this device, the session uses the layer, so that nothing is timed twice.
    if (const std::shared_ptr<Device> device = layer::findTracedDevice(toHandle<VkDevice>(options.device))) {
      return addQueues(*device, options, failure) ? layer::makeRecorder(device->origin().device) : nullptr;
    }
    const std::shared_ptr<Device> device = openDevice(process, options, failure);
    if (!device) return nullptr;
    if (addQueues(*device, options, failure)) return std::make_unique<HandleRecorder>(device);
    device->close();
    return nullptr;
  }
};

}  // namespace

Source& ownHandlesSource() {
  static OwnHandlesSource source;
  return source;
}

}  // namespace gpu_tracer
