// The creation and destruction of instances and devices, where the layer joins the loader's chain.

#pragma once

#include "vulkan/device_table.h"

namespace gpu_tracer::layer {

VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                   VkInstance* instance);
void VKAPI_CALL destroyInstance(VkInstance instance, const VkAllocationCallbacks* allocator);
VkResult VKAPI_CALL createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                 const VkAllocationCallbacks* allocator, VkDevice* device);
void VKAPI_CALL destroyDevice(VkDevice device, const VkAllocationCallbacks* allocator);

}  // namespace gpu_tracer::layer
