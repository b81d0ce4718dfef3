// The commands that create, name and destroy the objects that zones depend on.

#include <type_traits>
#include <vector>

#include "vulkan/layer/hooks/timed_call.h"
#include "vulkan/layer/kernels/creation_feedback.h"
#include "vulkan/layer/kernels/missing_names.h"
#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

using Allocator = const VkAllocationCallbacks*;

// An object is removed from its HandleMap before the driver destroys it, because the driver may at once give
// the same handle to another thread.

template <auto Command>
VkResult VKAPI_CALL createPool(VkDevice handle, const VkCommandPoolCreateInfo* info, Allocator allocator,
                               VkCommandPool* pool) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, allocator, pool);
  if (result != VK_SUCCESS || info->queueFamilyIndex >= device.traced->familyCount()) return result;
  device.pools.add(*pool, device, *info);
  return result;
}

template <auto Command>
VkResult VKAPI_CALL resetPool(VkDevice handle, VkCommandPool poolHandle, VkCommandPoolResetFlags flags) {
  LayerDevice& device = deviceOf(handle);
  if (const CommandPool* pool = device.pools.find(poolHandle)) {
    for (VkCommandBuffer buffer : pool->buffers) commandBuffers.find(buffer)->reset();
  }
  return (device.next.*Command)(handle, poolHandle, flags);
}

template <auto Command>
VkResult VKAPI_CALL allocateBuffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                    VkCommandBuffer* buffers) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, buffers);
  CommandPool* pool = result == VK_SUCCESS ? device.pools.find(info->commandPool) : nullptr;
  for (uint32_t i = 0; pool != nullptr && i < info->commandBufferCount; i++) {
    commandBuffers.add(buffers[i], device, buffers[i], *pool,
                       info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    pool->buffers.insert(buffers[i]);
  }
  return result;
}

template <auto Command>
void VKAPI_CALL freeBuffers(VkDevice handle, VkCommandPool poolHandle, uint32_t count,
                            const VkCommandBuffer* buffers) {
  LayerDevice& device = deviceOf(handle);
  CommandPool* pool = device.pools.find(poolHandle);
  for (uint32_t i = 0; pool != nullptr && i < count; i++) {
    commandBuffers.remove(buffers[i]);
    pool->buffers.erase(buffers[i]);
  }
  (device.next.*Command)(handle, poolHandle, count, buffers);
}

uint32_t viewMask(const VkRenderPassCreateInfo& info, uint32_t subpass) {
  const auto* multiview = findInChain<VkRenderPassMultiviewCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  return multiview != nullptr && subpass < multiview->subpassCount ? multiview->pViewMasks[subpass] : 0;
}

uint32_t viewMask(const VkRenderPassCreateInfo2& info, uint32_t subpass) {
  return info.pSubpasses[subpass].viewMask;
}

template <auto Command, typename Info>
VkResult VKAPI_CALL createPass(VkDevice handle, const Info* info, Allocator allocator, VkRenderPass* pass) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, allocator, pass);
  if (result != VK_SUCCESS) return result;
  SubpassViews views;
  for (uint32_t subpass = 0; subpass < info->subpassCount; subpass++) {
    views.push_back(countViews(viewMask(*info, subpass)));
  }
  device.passes.add(*pass, std::move(views));
  return result;
}

template <auto Command>
VkResult VKAPI_CALL createModule(VkDevice handle, const VkShaderModuleCreateInfo* info, Allocator allocator,
                                 VkShaderModule* module) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, allocator, module);
  if (result != VK_SUCCESS) return result;
  device.shaders.add(*module, *info);
  if (device.shaders.isDawnsWithoutNames(*module)) noteDawnWithoutNames(device.traced->process());
  return result;
}

// Adds each pipeline or shader that was created. Even a call that fails may create some, and leaves the
// others null. `startNs` is when the call began. Each gets a host span of the whole call.
template <auto Command, typename Info, typename Object>
void addEach(LayerDevice& device, uint32_t count, const Info* infos, const Object* objects,
             uint64_t startNs) {
  const uint64_t endNs = platform::hostNs();
  const auto elapsedNs = static_cast<double>(endNs - startNs);
  for (uint32_t i = 0; i < count; i++) {
    if (objects[i] == VK_NULL_HANDLE) continue;
    device.shaders.add(objects[i], infos[i], [&](KernelFacts& facts) {
      // The time of a call that creates several cannot be divided among them.
      if (count == 1) facts.numbers.emplace_back("compileNs", elapsedNs);
      if constexpr (std::is_same_v<Object, VkPipeline>) {
        if ((infos[i].flags & device.statistics.captureFlag(infos[i].flags, infos[i].pNext)) != 0)
          device.statistics.addTo(facts, objects[i]);
      }
    });
    TimedCall call(device, kCommandName<Command>, Activity::kCompile);
    if (!call.isWanted()) continue;
    call.span.startNs = startNs;
    call.span.endNs = endNs;
    call.span.kernelName = device.shaders.nameOf(objects[i]);
    if (const std::optional<bool> hit = CreationFeedback::wasInCache(infos[i].pNext)) {
      call.span.flagName = "cacheHit";
      call.span.flag = *hit;
    }
    call.publish();
  }
}

template <auto Command, typename Info>
VkResult VKAPI_CALL createPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                                    Allocator allocator, VkPipeline* pipelines) {
  LayerDevice& device = deviceOf(handle);
  std::vector<Info> requests(infos, infos + count);
  for (Info& request : requests) request.flags |= device.statistics.captureFlag(request.flags, request.pNext);
  std::vector<CreationFeedback> feedback(device.hasCreationFeedback ? count : 0);
  for (size_t i = 0; i < feedback.size(); i++) feedback[i].attachTo(requests[i]);
  const uint64_t startNs = platform::hostNs();
  const VkResult result = (device.next.*Command)(handle, cache, count, requests.data(), allocator, pipelines);
  addEach<Command>(device, count, requests.data(), pipelines, startNs);
  return result;
}

template <auto Command>
VkResult VKAPI_CALL createDeferredPipelines(VkDevice handle, VkDeferredOperationKHR operation,
                                            VkPipelineCache cache, uint32_t count,
                                            const VkRayTracingPipelineCreateInfoKHR* infos,
                                            Allocator allocator, VkPipeline* pipelines) {
  LayerDevice& device = deviceOf(handle);
  const uint64_t startNs = platform::hostNs();
  const VkResult result =
      (device.next.*Command)(handle, operation, cache, count, infos, allocator, pipelines);
  device.deferredPipelines.remove(operation);
  if (result != VK_OPERATION_DEFERRED_KHR) {
    addEach<Command>(device, count, infos, pipelines, startNs);
    return result;
  }
  std::vector<NameId> names(count);
  for (uint32_t i = 0; i < count; i++) names[i] = device.shaders.nameOf(infos[i], {});
  device.deferredPipelines.add(operation, pipelines, std::move(names));
  return result;
}

// Hooks the commands that join a deferred operation or ask for its result. The program must keep its array of
// pipeline handles alive until one of these reports completion, so the array is read then.
template <auto Command>
VkResult VKAPI_CALL askDeferred(VkDevice handle, VkDeferredOperationKHR operation) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, operation);
  DeferredPipelines* deferred = device.deferredPipelines.find(operation);
  const bool isRunning =
      result == VK_NOT_READY || result == VK_THREAD_DONE_KHR || result == VK_THREAD_IDLE_KHR;
  const VkPipeline* pipelines =
      deferred != nullptr && !isRunning ? deferred->handles.exchange(nullptr) : nullptr;
  for (size_t i = 0; pipelines != nullptr && result >= VK_SUCCESS && i < deferred->names.size(); i++) {
    if (pipelines[i] != VK_NULL_HANDLE) device.shaders.add(pipelines[i], deferred->names[i]);
  }
  return result;
}

template <auto Command>
VkResult VKAPI_CALL createShaders(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                                  Allocator allocator, VkShaderEXT* shaders) {
  LayerDevice& device = deviceOf(handle);
  const uint64_t startNs = platform::hostNs();
  const VkResult result = (device.next.*Command)(handle, count, infos, allocator, shaders);
  addEach<Command>(device, count, infos, shaders, startNs);
  return result;
}

void forget(LayerDevice& device, VkCommandPool pool) { device.pools.remove(pool); }
void forget(LayerDevice& device, VkRenderPass pass) { device.passes.remove(pass); }
void forget(LayerDevice& device, VkDeferredOperationKHR operation) {
  device.deferredPipelines.remove(operation);
}
// A shader module, a pipeline or a shader object.
template <typename Shader>
void forget(LayerDevice& device, Shader shader) {
  device.shaders.remove(shader);
}

template <auto Command, typename Object>
void VKAPI_CALL destroyObject(VkDevice handle, Object object, Allocator allocator) {
  LayerDevice& device = deviceOf(handle);
  forget(device, object);
  (device.next.*Command)(handle, object, allocator);
}

template <auto Command>
VkResult VKAPI_CALL setName(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  LayerDevice& device = deviceOf(handle);
  const std::string_view name = cleanDebugName(info->pObjectName != nullptr ? info->pObjectName : "");
  if (device.traced && !name.empty()) {
    const LayerQueue* queue =
        info->objectType == VK_OBJECT_TYPE_QUEUE ? queues.find(info->objectHandle) : nullptr;
    if (queue != nullptr)
      device.traced->addQueue(queue->traced.handle(), queue->traced.familyIndex(), 0, std::string(name));
    device.shaders.rename(info->objectType, info->objectHandle, name);
  }
  return (device.next.*Command)(handle, info);
}

}  // namespace

PFN_vkVoidFunction findObjectHook(std::string_view name) {
  GPU_TRACER_OBJECT_COMMANDS(GPU_TRACER_RETURN_HOOK)
  return nullptr;
}

}  // namespace gpu_tracer::layer
