// Declarations that the layer needs and that the oldest supported Vulkan headers lack. Vulkan's ABI fixes
// their layouts.

#pragma once

#include "vulkan/device_table.h"

// NOLINTBEGIN(readability-identifier-naming): Vulkan's spelling.

#ifndef VK_EXT_shader_object
using VkShaderEXT = struct VkShaderEXT_T*;

struct VkShaderCreateInfoEXT {
  VkStructureType sType;
  const void* pNext;
  VkFlags flags;
  VkShaderStageFlagBits stage;
  VkShaderStageFlags nextStage;
  int32_t codeType;
  size_t codeSize;
  const void* pCode;
  const char* pName;
  uint32_t setLayoutCount;
  const VkDescriptorSetLayout* pSetLayouts;
  uint32_t pushConstantRangeCount;
  const VkPushConstantRange* pPushConstantRanges;
  const VkSpecializationInfo* pSpecializationInfo;
};

using PFN_vkCreateShadersEXT = VkResult(VKAPI_PTR*)(VkDevice, uint32_t, const VkShaderCreateInfoEXT*,
                                                    const VkAllocationCallbacks*, VkShaderEXT*);
using PFN_vkDestroyShaderEXT = void(VKAPI_PTR*)(VkDevice, VkShaderEXT, const VkAllocationCallbacks*);
using PFN_vkCmdBindShadersEXT = void(VKAPI_PTR*)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits*,
                                                 const VkShaderEXT*);
#endif

#ifndef VK_EXT_fragment_density_map_offset
using PFN_vkCmdEndRendering2EXT = void(VKAPI_PTR*)(VkCommandBuffer, const void*);
#endif

#ifndef VK_KHR_maintenance10
using PFN_vkCmdEndRendering2KHR = void(VKAPI_PTR*)(VkCommandBuffer, const void*);
#endif

#ifndef VK_QCOM_tile_shading
using PFN_vkCmdBeginPerTileExecutionQCOM = void(VKAPI_PTR*)(VkCommandBuffer, const void*);
using PFN_vkCmdEndPerTileExecutionQCOM = void(VKAPI_PTR*)(VkCommandBuffer, const void*);
#endif

// NOLINTEND(readability-identifier-naming)

namespace gpu_tracer::layer {

constexpr int32_t kObjectTypeShader = 1000482000;
constexpr VkRenderingFlags kRenderingContentsInline = 0x10;

// The start of VkRenderPassTileShadingCreateInfoQCOM.
struct TileShadingInfo {
  VkStructureType sType;
  const void* pNext;
  VkFlags flags;
};
constexpr auto kTileShadingInfoType = static_cast<VkStructureType>(1000309002);
constexpr VkFlags kPerTileExecution = 0x2;

}  // namespace gpu_tracer::layer
