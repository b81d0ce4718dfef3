// Objects that a program needs in order to record work, and that have no bearing on time: they are only
// handles.
#include "entry.h"

namespace sim {
namespace {

VkResult Create(VkDevice /*device*/, const void* /*info*/, const VkAllocationCallbacks* /*allocator*/,
                uint64_t* out) {
  *out = Driver::Get().NewHandle<uint64_t>();
  return VK_SUCCESS;
}

VkResult CreatePipelines(VkDevice /*device*/, VkPipelineCache /*cache*/, uint32_t count,
                         const void* /*infos*/, const VkAllocationCallbacks* /*allocator*/, VkPipeline* out) {
  for (uint32_t i = 0; i < count; ++i) out[i] = Driver::Get().NewHandle<VkPipeline>();
  return VK_SUCCESS;
}

void Destroy(VkDevice /*device*/) {}

VkResult Succeed(VkDevice /*device*/) { return VK_SUCCESS; }

void GetBufferMemoryRequirements(VkDevice /*device*/, VkBuffer /*buffer*/, VkMemoryRequirements* out) {
  *out = {1, 1, 1};
}

}  // namespace

void AddResourceCommands(Entries& entries) {
  for (const std::string type : {"Buffer", "Framebuffer", "PipelineLayout", "ShaderModule"}) {
    entries.Add<Create>("vkCreate" + type);
    entries.Add<Destroy>("vkDestroy" + type);
  }
  entries.Add<Create>("vkAllocateMemory");
  entries.Add<Destroy>("vkFreeMemory");
  entries.Add<GetBufferMemoryRequirements>("vkGetBufferMemoryRequirements");
  entries.Add<Succeed>("vkBindBufferMemory");
  entries.Add<CreatePipelines>("vkCreateComputePipelines");
  entries.Add<CreatePipelines>("vkCreateGraphicsPipelines");
  entries.Add<Destroy>("vkDestroyPipeline");
  entries.Add<Succeed>("vkSetDebugUtilsObjectNameEXT");
}

}  // namespace sim
