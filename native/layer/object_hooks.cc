// The commands that create, name and destroy the objects that zones depend on.

#include "layer/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

using Allocator = const VkAllocationCallbacks*;

// An object leaves its registry before the driver destroys it: from then on another thread may be given its
// handle.

template <auto Command>
VkResult VKAPI_CALL createPool(VkDevice handle, const VkCommandPoolCreateInfo* info, Allocator allocator,
                               VkCommandPool* pool) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, allocator, pool);
  if (result != VK_SUCCESS || info->queueFamilyIndex >= device.core->familyCount()) return result;
  DropReason barred = DropReason::kNone;
  if (device.core->resetMethod(info->queueFamilyIndex) == ResetMethod::kUnsupported) {
    barred = DropReason::kUnsupportedQueue;
  } else if ((info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0) {
    barred = DropReason::kProtected;
  }
  device.pools.add(*pool, barred,
                   (device.core->family(info->queueFamilyIndex).queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0);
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
void VKAPI_CALL destroyPool(VkDevice handle, VkCommandPool pool, Allocator allocator) {
  LayerDevice& device = deviceOf(handle);
  device.pools.remove(pool);
  (device.next.*Command)(handle, pool, allocator);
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
void VKAPI_CALL destroyPass(VkDevice handle, VkRenderPass pass, Allocator allocator) {
  LayerDevice& device = deviceOf(handle);
  device.passes.remove(pass);
  (device.next.*Command)(handle, pass, allocator);
}

template <auto Command>
VkResult VKAPI_CALL createModule(VkDevice handle, const VkShaderModuleCreateInfo* info, Allocator allocator,
                                 VkShaderModule* module) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, allocator, module);
  if (result == VK_SUCCESS) device.shaders.add(*module, *info);
  return result;
}

// Some of several may be made although the call fails. The others are null.
template <typename Info, typename Object>
void addEach(LayerDevice& device, uint32_t count, const Info* infos, const Object* objects) {
  for (uint32_t i = 0; i < count; i++) {
    if (objects[i] != VK_NULL_HANDLE) device.shaders.add(objects[i], infos[i]);
  }
}

template <auto Command, typename Info>
VkResult VKAPI_CALL createPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                                    Allocator allocator, VkPipeline* pipelines) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, cache, count, infos, allocator, pipelines);
  addEach(device, count, infos, pipelines);
  return result;
}

template <auto Command>
VkResult VKAPI_CALL createShaders(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                                  Allocator allocator, VkShaderEXT* shaders) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, count, infos, allocator, shaders);
  addEach(device, count, infos, shaders);
  return result;
}

template <auto Command, typename Object>
void VKAPI_CALL destroyShader(VkDevice handle, Object object, Allocator allocator) {
  LayerDevice& device = deviceOf(handle);
  device.shaders.remove(object);
  (device.next.*Command)(handle, object, allocator);
}

template <auto Command>
VkResult VKAPI_CALL setName(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  LayerDevice& device = deviceOf(handle);
  const std::string_view name = cleanDebugName(info->pObjectName != nullptr ? info->pObjectName : "");
  if (device.core && !name.empty()) {
    const LayerQueue* queue =
        info->objectType == VK_OBJECT_TYPE_QUEUE ? queues.find(info->objectHandle) : nullptr;
    if (queue != nullptr) device.core->addQueue(queue->core.handle(), queue->family, 0, std::string(name));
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
