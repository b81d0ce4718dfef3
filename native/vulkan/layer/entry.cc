// The layer's entry point. The Vulkan loader calls gpuTracerNegotiate(), and then asks the two functions that
// it returns for each command. They answer with a hook of the layer's, or with the next layer's function.

#include "vulkan/device_table.h"
// This comes second, because the header above sets up Vulkan's.
#include <vulkan/vk_layer.h>

#include "vulkan/layer/device/lifecycle.h"
#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

PFN_vkVoidFunction findHook(std::string_view name) {
  for (const auto find :
       {findRecordingHook, findWorkHook, findObjectHook, findQueueHook, findWaitHook, findMemoryHook}) {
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
  if (next == nullptr || !device.traced) return next;
  if (const PFN_vkVoidFunction hook = findHook(name)) return hook;
  if (!mayBeUnknownWork(name)) return next;
  if (const PFN_vkVoidFunction hook = device.unknownCommands.hook(name, next)) return hook;
  device.traced->limitToSubmissions(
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

}  // namespace
}  // namespace gpu_tracer::layer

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
