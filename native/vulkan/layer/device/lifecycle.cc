#include "vulkan/layer/device/lifecycle.h"

#include <vulkan/vk_layer.h>

#include <optional>

#include "util/containers.h"
#include "vulkan/layer/device/device_request.h"
#include "vulkan/layer/kernels/missing_names.h"
#include "vulkan/layer/probe/spare_queues.h"
#include "vulkan/layer/source.h"

namespace gpu_tracer::layer {
namespace {

// When the program destroys its device, its work is done. This is how long to wait for our fences to signal
// too.
constexpr uint64_t kDestroyWaitNs = 2'000'000'000;

// Finds one of the structures that the loader puts in a create-info chain, or returns null. It is not const,
// because each layer must advance it.
template <typename Link>
Link* findLink(const void* chain, VkStructureType type, VkLayerFunction function) {
  const Link* link = findInChain<Link>(chain, type);
  while (link != nullptr && link->function != function) link = findInChain<Link>(link->pNext, type);
  return const_cast<Link*>(link);
}

Next loadNext(const LayerInstance& instance, VkDevice device, PFN_vkGetDeviceProcAddr getProcAddr) {
  const auto find = [&](const char* name) {
    const PFN_vkVoidFunction found = getProcAddr(device, name);
    return found == nullptr && isDebugUtils(name) ? instance.getProcAddr(instance.handle, name) : found;
  };
  Next next;
#define GPU_TRACER_LOAD(command, ...) \
  next.vk##command = reinterpret_cast<PFN_vk##command>(find("vk" #command));
  GPU_TRACER_COMMANDS(GPU_TRACER_LOAD)
  GPU_TRACER_LOAD(DestroyDevice, )
#undef GPU_TRACER_LOAD
  for (size_t i = 0; i < next.hooked.size(); i++)
    next.hooked[i] = getProcAddr(device, kHookedCommands[i].name);
  next.vkGetDeviceProcAddr = getProcAddr;
  return next;
}

bool spansSeveralGpus(const VkDeviceCreateInfo& info) {
  const auto* group = findInChain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  return group != nullptr && group->physicalDeviceCount > 1;
}

// Notes what the hooks must know of how a traced device was created.
void noteCreation(LayerDevice& device, const VkDeviceCreateInfo& info) {
  device.sharesFences =
      lookUp<PFN_vkVoidFunction>(device.next.vkGetDeviceProcAddr, device.traced->table().device,
                                 {"vkGetFenceFdKHR", "vkGetFenceWin32HandleKHR"}) != nullptr;
  device.hasPerformanceQueries =
      Extensions(info.ppEnabledExtensionNames, info.enabledExtensionCount).has("VK_KHR_performance_query");
  device.enclosesBuffers = !device.hasPerformanceQueries && !device.traced->traits().delaysTimestamps;
}

// Collects a device's last work, and makes sure that no thread of ours calls its driver again.
void stopTracing(Device& device) {
  device.wait(device.process().bus().nextSequence(), platform::hostNs() + kDestroyWaitNs, nullptr);
  device.close();
  // An exec() or an _exit() may follow, and neither runs exit handlers.
  device.process().flushFiles();
}

}  // namespace

VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                   VkInstance* instance) {
  auto* chain = findLink<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (chain == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerInstanceLink* link = chain->u.pLayerInfo;
  const PFN_vkGetInstanceProcAddr getProcAddr = link->pfnNextGetInstanceProcAddr;
  const auto create = [&](const VkInstanceCreateInfo& request) {
    chain->u.pLayerInfo = link->pNext;
    return lookUp<PFN_vkCreateInstance>(getProcAddr, VkInstance{}, {"vkCreateInstance"})(&request, allocator,
                                                                                         instance);
  };

  ProcessState& process = ProcessState::get();
  const uint32_t apiVersion = info->pApplicationInfo != nullptr ? info->pApplicationInfo->apiVersion : 0;
  constexpr const char* kProperties2 = "VK_KHR_get_physical_device_properties2";
  Extensions extensions(info->ppEnabledExtensionNames, info->enabledExtensionCount);
  const bool hasProperties2 = apiVersion >= VK_API_VERSION_1_1 || extensions.has(kProperties2);
  // The loader hands each driver only the extensions that it has, so adding this one cannot fail the call.
  const bool amends = process.tracesAutomatically() && !hasProperties2;
  VkInstanceCreateInfo request = *info;
  if (amends) {
    extensions.add(kProperties2);
    extensions.applyTo(request);
  }
  const VkResult result = create(request);
  if (result != VK_SUCCESS) return result;

  const auto destroy = lookUp<PFN_vkDestroyInstance>(getProcAddr, *instance, {"vkDestroyInstance"});
  instances.add(dispatchKey(*instance), LayerInstance{*instance,
                                                      apiVersion,
                                                      hasProperties2 || amends,
                                                      hasRequestedLabels(info->pApplicationInfo),
                                                      getProcAddr,
                                                      destroy,
                                                      {}});
  noteInstanceCreated();
  checkLlamaNames(process, info->pApplicationInfo);
  return result;
}

void VKAPI_CALL destroyInstance(VkInstance instance, const VkAllocationCallbacks* allocator) {
  if (instance == VK_NULL_HANDLE) return;
  const LayerInstance state = *instances.find(dispatchKey(instance));
  // Vulkan forbids leaving a device open, but programs do, and the loader now unloads its driver.
  for (const std::weak_ptr<Device>& each : state.devices) {
    const std::shared_ptr<Device> device = each.lock();
    if (device && device->process().isCurrent()) stopTracing(*device);
  }
  instances.remove(dispatchKey(instance));
  state.destroy(instance, allocator);
}

VkResult VKAPI_CALL createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                 const VkAllocationCallbacks* allocator, VkDevice* device) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* chain = findLink<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LAYER_LINK_INFO);
  const auto* callback = findLink<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LOADER_DATA_CALLBACK);
  LayerInstance* instance = instances.find(dispatchKey(physical));
  if (chain == nullptr || instance == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink* link = chain->u.pLayerInfo;
  const auto create = [&](const VkDeviceCreateInfo& request) {
    chain->u.pLayerInfo = link->pNext;
    return lookUp<PFN_vkCreateDevice>(link->pfnNextGetInstanceProcAddr, instance->handle, {"vkCreateDevice"})(
        physical, &request, allocator, device);
  };

  ProcessState& process = ProcessState::get();
  const bool isAskedFor = process.tracesAutomatically() && !ProcessState::skipsNewDevices();
  const bool wanted = isAskedFor && callback != nullptr && !spansSeveralGpus(*info);
  DeviceHandles handles{};
  handles.instance = instance->handle;
  handles.physicalDevice = physical;
  handles.getInstanceProcAddr = instance->getProcAddr;
  bool hasStatistics = false;
  bool hasFeedback = false;
  bool hasBudget = false;
  std::optional<SpareQueues> spare;
  VkResult result = VK_ERROR_FEATURE_NOT_PRESENT;
  if (wanted) {
    // The request may copy the loader's link, so advance the link to the next layer first.
    chain->u.pLayerInfo = link->pNext;
    const DeviceRequest request(*instance, physical, *info, process.finestDetail() >= Detail::kDispatch);
    if (process.finestDetail() >= Detail::kSubmit) spare.emplace(handles, request.info());
    result = create(spare ? spare->info() : request.info());
    if (result != VK_SUCCESS && spare && !spare->empty()) {
      spare->noteRefusal();
      result = create(request.info());
    }
    handles.hostQueryReset = result == VK_SUCCESS && request.hostQueryReset();
    handles.calibratedTimestamps = result == VK_SUCCESS && request.calibratedTimestamps();
    hasStatistics = result == VK_SUCCESS && request.pipelineStatistics();
    hasFeedback = result == VK_SUCCESS && request.creationFeedback();
    hasBudget = request.offersMemoryBudget();
  }
  // If the driver refuses the features that we added, create the device as the program asked. Tracing then
  // does without them.
  if (result == VK_ERROR_FEATURE_NOT_PRESENT || result == VK_ERROR_EXTENSION_NOT_PRESENT)
    result = create(*info);
  if (result != VK_SUCCESS) return result;

  LayerDevice& added = devices.add(dispatchKey(*device),
                                   loadNext(*instance, *device, link->pfnNextGetDeviceProcAddr), process);
  if (wanted) {
    handles.device = *device;
    handles.getDeviceProcAddr = link->pfnNextGetDeviceProcAddr;
    handles.setLoaderData = callback->u.pfnSetDeviceLoaderData;
    handles.automatic = true;
    handles.vulkan11 = instance->apiVersion >= VK_API_VERSION_1_1;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
      const VkDeviceQueueCreateInfo& each = info->pQueueCreateInfos[i];
      handles.queueCounts[each.queueFamilyIndex] += each.queueCount;
    }
    added.traced = Device::create(process, handles);
  }
  if (added.traced) {
    noteCreation(added, *info);
    added.hasRequestedLabels = instance->hasRequestedLabels;
    added.hasCreationFeedback = hasFeedback;
    added.memory.start(*added.traced, hasBudget);
    if (spare) spare->measure(*added.traced);
    if (hasStatistics) added.statistics.enable(*added.traced);
    const std::lock_guard lock(handleMapMutex());
    eraseIf(instance->devices, [](const std::weak_ptr<Device>& each) { return each.expired(); });
    instance->devices.push_back(added.traced);
  }
  noteDeviceCreated(process.tracesAutomatically());
  if (isAskedFor && !added.traced) {
    process.bus().noteUntracedDevice();
    process.bus().warn({},
                       "A Vulkan device is not traced, because it spans several GPUs or lacks the commands "
                       "for timestamps. Create one device for each GPU.");
  }
  return result;
}

void VKAPI_CALL destroyDevice(VkDevice device, const VkAllocationCallbacks* allocator) {
  if (device == VK_NULL_HANDLE) return;
  const LayerDevice& state = deviceOf(device);
  const PFN_vkDestroyDevice destroy = state.next.vkDestroyDevice;
  // In the child of a fork, our state for the parent's device may be locked by threads that are not there.
  const std::shared_ptr<Device> traced = state.traced;
  if (traced && !traced->process().isCurrent()) return destroy(device, allocator);

  if (traced) {
    stopTracing(*traced);
    for (const Queue* queue : traced->queues()) queues.remove(queue->handle());
    traced->destroy();
  }
  devices.remove(dispatchKey(device));
  destroy(device, allocator);
}

}  // namespace gpu_tracer::layer
