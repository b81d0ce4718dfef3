// The library's two entry points: one for the Vulkan loader, and one for the addon.

#include "core/core.h"
// After the core, which sets up Vulkan's header.
#include <vulkan/vk_layer.h>

#include "layer/command_buffer.h"
#include "layer/lifecycle.h"

namespace gpu_tracer::layer {
namespace {

PFN_vkVoidFunction findHook(std::string_view name) {
  for (const auto find : {findRecordingHook, findWorkHook, findObjectHook, findQueueHook}) {
    if (const PFN_vkVoidFunction hook = find(name)) return hook;
  }
  return nullptr;
}

PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice handle, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetDeviceProcAddr") return toVoidFunction(getDeviceProcAddr);
  if (name == "vkDestroyDevice") return toVoidFunction(destroyDevice);
  LayerDevice& device = deviceOf(handle);
  const PFN_vkVoidFunction next = device.next.vkGetDeviceProcAddr(handle, text);
  if (next == nullptr || !device.core) return next;
  if (const PFN_vkVoidFunction hook = findHook(name)) return hook;
  if (!mayBeUnknownWork(name)) return next;
  if (const PFN_vkVoidFunction hook = device.unknownCommands.hook(name, next)) return hook;
  device.core->limitToSubmissions(
      "it has commands that are newer than this release of gpu-tracer, and that cannot be watched. Upgrade "
      "gpu-tracer");
  return next;
}

PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance handle, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetInstanceProcAddr") return toVoidFunction(getInstanceProcAddr);
  if (name == "vkGetDeviceProcAddr") return toVoidFunction(getDeviceProcAddr);
  if (name == "vkCreateInstance") return toVoidFunction(createInstance);
  if (name == "vkDestroyInstance") return toVoidFunction(destroyInstance);
  if (name == "vkCreateDevice") return toVoidFunction(createDevice);
  const LayerInstance* instance = handle != VK_NULL_HANDLE ? instances.find(dispatchKey(handle)) : nullptr;
  const PFN_vkVoidFunction next = instance != nullptr ? instance->getProcAddr(handle, text) : nullptr;
  const PFN_vkVoidFunction hook = next != nullptr && isDebugUtils(name) ? findHook(name) : nullptr;
  return hook != nullptr ? hook : next;
}

// The program's own zones, in buffers that the layer sees. It also sees their submits and resets, and needs
// no telling.
class LayerRecorder final : public ZoneRecorder {
 public:
  api::Status beginZone(Zone& zone, NameId name, VkQueue /*queue*/) override {
    CommandBuffer* buffer = commandBuffers.find(zone.commands);
    if (buffer == nullptr || !buffer->isRecording()) return api::Status::kUnknownCommandBuffer;
    buffer->beginZone(zone, name);
    return api::Status::kOk;
  }

  api::Status endZone(const Zone& zone, VkCommandBuffer commands) override {
    CommandBuffer* buffer = commandBuffers.find(commands);
    if (buffer == nullptr || !buffer->isRecording()) return api::Status::kUnknownCommandBuffer;
    buffer->endZone(zone);
    return api::Status::kOk;
  }
};

class Layer final : public Interceptor {
 public:
  std::shared_ptr<Device> findDevice(VkDevice device) override {
    const LayerDevice* known = devices.find(dispatchKey(device));
    return known != nullptr ? known->core : nullptr;
  }
  std::unique_ptr<ZoneRecorder> makeRecorder() override { return std::make_unique<LayerRecorder>(); }
};

}  // namespace
}  // namespace gpu_tracer::layer

#ifdef _WIN32
#define GPU_TRACER_EXPORT extern "C" __declspec(dllexport)
#else
#define GPU_TRACER_EXPORT extern "C" __attribute__((visibility("default")))
#endif

// The manifest gives this name in place of vkNegotiateLoaderLayerInterfaceVersion.
GPU_TRACER_EXPORT VkResult VKAPI_CALL gpuTracerNegotiate(VkNegotiateLayerInterface* negotiation) {
  constexpr uint32_t kInterfaceVersion = 2;
  if (negotiation->loaderLayerInterfaceVersion < kInterfaceVersion) return VK_ERROR_INITIALIZATION_FAILED;
  negotiation->loaderLayerInterfaceVersion = kInterfaceVersion;
  negotiation->pfnGetInstanceProcAddr = gpu_tracer::layer::getInstanceProcAddr;
  negotiation->pfnGetDeviceProcAddr = gpu_tracer::layer::getDeviceProcAddr;
  negotiation->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}

GPU_TRACER_EXPORT gpu_tracer::api::Core* gpuTracerGetCore(uint32_t abi) {
  static auto& layer = *new gpu_tracer::layer::Layer;
  static auto& core = *new gpu_tracer::Core(layer);
  return abi == gpu_tracer::api::kAbi ? &core : nullptr;
}
