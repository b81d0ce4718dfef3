// The commands of device memory, and of the buffers and images that live in it.

#include "vulkan/layer/hooks/timed_call.h"

namespace gpu_tracer::layer {
namespace {

using Allocator = const VkAllocationCallbacks*;

// As in object_hooks.cc, an object is forgotten before the driver destroys it.

template <auto Command>
VkResult VKAPI_CALL allocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info, Allocator allocator,
                                   VkDeviceMemory* memory) {
  LayerDevice& device = deviceOf(handle);
  TimedCall call(device, kCommandName<Command>, Activity::kAllocate);
  const VkResult result = (device.next.*Command)(handle, info, allocator, memory);
  call.span.bytes = info->allocationSize;
  call.publish();
  if (result == VK_SUCCESS) device.memory.add(*memory, *info);
  return result;
}

template <auto Command>
void VKAPI_CALL freeMemory(VkDevice handle, VkDeviceMemory memory, Allocator allocator) {
  LayerDevice& device = deviceOf(handle);
  const VkDeviceSize size = device.memory.remove(memory);
  TimedCall call(device, kCommandName<Command>, Activity::kAllocate);
  (device.next.*Command)(handle, memory, allocator);
  call.span.bytes = size;
  if (size > 0) call.publish();
}

template <auto Command>
VkResult VKAPI_CALL createBuffer(VkDevice handle, const VkBufferCreateInfo* info, Allocator allocator,
                                 VkBuffer* buffer) {
  constexpr VkBufferUsageFlags kTransfers =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, allocator, buffer);
  // A usage of 0 means that the flags are in the pNext chain.
  const bool onlyTransfers = info->usage != 0 && (info->usage & ~kTransfers) == 0;
  if (result == VK_SUCCESS)
    device.memory.buffers.add(*buffer, DeviceMemory::Buffer{info->size, onlyTransfers, false});
  return result;
}

template <auto Command>
void VKAPI_CALL destroyBuffer(VkDevice handle, VkBuffer buffer, Allocator allocator) {
  LayerDevice& device = deviceOf(handle);
  device.memory.buffers.remove(buffer);
  (device.next.*Command)(handle, buffer, allocator);
}

template <auto Command>
VkResult VKAPI_CALL bindBuffer(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  LayerDevice& device = deviceOf(handle);
  device.memory.bind(buffer, memory);
  return (device.next.*Command)(handle, buffer, memory, offset);
}

template <auto Command>
VkResult VKAPI_CALL bindBuffers(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  LayerDevice& device = deviceOf(handle);
  for (uint32_t i = 0; i < count; i++) device.memory.bind(infos[i].buffer, infos[i].memory);
  return (device.next.*Command)(handle, count, infos);
}

template <auto Command>
VkResult VKAPI_CALL createImage(VkDevice handle, const VkImageCreateInfo* info, Allocator allocator,
                                VkImage* image) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, info, allocator, image);
  if (result == VK_SUCCESS) device.memory.imageFormats.add(*image, info->format);
  return result;
}

template <auto Command>
void VKAPI_CALL destroyImage(VkDevice handle, VkImage image, Allocator allocator) {
  LayerDevice& device = deviceOf(handle);
  device.memory.imageFormats.remove(image);
  (device.next.*Command)(handle, image, allocator);
}

}  // namespace

PFN_vkVoidFunction findMemoryHook(std::string_view name) {
  GPU_TRACER_MEMORY_COMMANDS(GPU_TRACER_RETURN_HOOK)
  return nullptr;
}

}  // namespace gpu_tracer::layer
