#pragma once

#include "vulkan/device_table.h"

namespace gpu_tracer::layer {

// The bytes in a part of an image, if its texels are tightly packed. It is 0 for a format that is not in
// Vulkan 1.0, and for VK_REMAINING_ARRAY_LAYERS.
uint64_t bytesOfRegion(VkFormat format, const VkImageSubresourceLayers& layers, const VkExtent3D& extent);

}  // namespace gpu_tracer::layer
