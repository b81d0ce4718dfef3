// Includes Vulkan without its prototypes. Every call goes through a table from the loader that made the
// device, because a process may hold several loaders.

#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <initializer_list>

namespace gpu_tracer {

// Looks a command up by each of its names in turn, and returns the first that exists, or null.
template <typename Pfn, typename GetProcAddr, typename Handle>
Pfn lookUp(GetProcAddr getProcAddr, Handle handle, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const PFN_vkVoidFunction found = getProcAddr(handle, name)) return reinterpret_cast<Pfn>(found);
  }
  return nullptr;
}

// Returns a Vulkan structure with its sType set, and every other member zero.
template <typename Struct>
Struct structure(VkStructureType type) {
  Struct result{};
  result.sType = type;
  return result;
}

// The structure of a type in a pNext chain, or null.
template <typename Struct>
const Struct* findInChain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Struct*>(link);
}

#define GPU_TRACER_DEVICE_FUNCTIONS(X) \
  X(AllocateCommandBuffers)            \
  X(BeginCommandBuffer)                \
  X(CmdResetQueryPool)                 \
  X(CmdWriteTimestamp)                 \
  X(CreateCommandPool)                 \
  X(CreateFence)                       \
  X(CreateQueryPool)                   \
  X(DestroyCommandPool)                \
  X(DestroyFence)                      \
  X(DestroyQueryPool)                  \
  X(EndCommandBuffer)                  \
  X(GetFenceStatus)                    \
  X(GetQueryPoolResults)               \
  X(QueueSubmit)                       \
  X(ResetFences)                       \
  X(WaitForFences)

// Only a ResultBuffer needs these.
#define GPU_TRACER_RESULT_BUFFER_FUNCTIONS(X) \
  X(AllocateMemory)                           \
  X(BindBufferMemory)                         \
  X(CmdCopyQueryPoolResults)                  \
  X(CmdFillBuffer)                            \
  X(CmdPipelineBarrier)                       \
  X(CreateBuffer)                             \
  X(DestroyBuffer)                            \
  X(FreeMemory)                               \
  X(GetBufferMemoryRequirements)              \
  X(MapMemory)

// A VkDevice, and the commands that the tracer calls on it. It does not change once filled, so any thread may
// use it.
struct DeviceTable {
  VkDevice device = VK_NULL_HANDLE;
#define GPU_TRACER_DECLARE(name) PFN_vk##name vk##name = nullptr;
  GPU_TRACER_DEVICE_FUNCTIONS(GPU_TRACER_DECLARE)
  GPU_TRACER_RESULT_BUFFER_FUNCTIONS(GPU_TRACER_DECLARE)
#undef GPU_TRACER_DECLARE
  // The memory types for a ResultBuffer; 0 if there can be none.
  uint32_t resultMemoryTypes = 0;
  // The GPU copies every query's result to a ResultBuffer, and the host never reads a query pool.
  bool copiesAllResults = false;
  // On lavapipe: platform::descriptorClosures() when the device was created.
  uint32_t descriptorClosures = 0;
  // Null unless the device has the feature enabled.
  PFN_vkResetQueryPool vkResetQueryPool = nullptr;
  PFN_vkGetCalibratedTimestampsEXT vkGetCalibratedTimestamps = nullptr;
  // Inside a layer, the loader must be told of each command buffer that the layer allocates.
  VkResult(VKAPI_PTR* setLoaderData)(VkDevice, void*) = nullptr;
};

}  // namespace gpu_tracer
