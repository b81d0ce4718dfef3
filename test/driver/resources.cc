// Objects that a program needs in order to record work, and that have no bearing on time. Most are only
// handles.
#include "entry.h"

namespace sim {
namespace {

VkResult Create(VkDevice /*device*/, const void* /*info*/, const VkAllocationCallbacks* /*allocator*/,
                uint64_t* out) {
  *out = Driver::Get().NewHandle<uint64_t>();
  return VK_SUCCESS;
}

// Marks the handle of a pipeline that was created with VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR.
constexpr uint64_t kHasStatistics = uint64_t{1} << 62;

template <typename Info>
VkResult CreateKernels(VkDevice /*device*/, VkPipelineCache /*cache*/, uint32_t count, const Info* infos,
                       const VkAllocationCallbacks* /*allocator*/, uint64_t* out) {
  for (uint32_t i = 0; i < count; ++i) {
    const bool captures = (infos[i].flags & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR) != 0;
    out[i] = Driver::Get().NewHandle<uint64_t>() | (captures ? kHasStatistics : 0);
  }
  return VK_SUCCESS;
}

VkResult GetExecutables(VkDevice /*device*/, const void* /*info*/, uint32_t* count,
                        VkPipelineExecutablePropertiesKHR* out) {
  return Enumerate(std::vector<VkPipelineExecutablePropertiesKHR>(1), count, out);
}

// The second has the stray bit that NVIDIA's driver sets.
VkResult GetStatistics(VkDevice /*device*/, const VkPipelineExecutableInfoKHR* info, uint32_t* count,
                       VkPipelineExecutableStatisticKHR* out) {
  Require((reinterpret_cast<uint64_t>(info->pipeline) & kHasStatistics) != 0,
          "the statistics of a pipeline that did not capture them are read");
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
  constexpr auto kFormat = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
  std::vector<VkPipelineExecutableStatisticKHR> statistics = {
      {kType, nullptr, "Register Count", "Registers for each thread", kFormat, {}},
      {kType, nullptr, "Local Memory Size", "Bytes for each thread", kFormat, {}}};
  statistics[0].value.u64 = 24;
  statistics[1].value.u64 = (uint64_t{1} << 36) + 16;
  return Enumerate(statistics, count, out);
}

VkResult CreateShaders(VkDevice /*device*/, uint32_t count, const void* /*infos*/,
                       const VkAllocationCallbacks* /*allocator*/, uint64_t* out) {
  for (uint32_t i = 0; i < count; ++i) out[i] = Driver::Get().NewHandle<uint64_t>();
  return VK_SUCCESS;
}

VkResult AllocateDescriptorSets(VkDevice /*device*/, const VkDescriptorSetAllocateInfo* info, uint64_t* out) {
  for (uint32_t i = 0; i < info->descriptorSetCount; ++i) out[i] = Driver::Get().NewHandle<uint64_t>();
  return VK_SUCCESS;
}

void Ignore(void* /*device_or_commands*/) {}

void Destroy(VkDevice /*device*/) {}

VkResult Succeed(VkDevice /*device*/) { return VK_SUCCESS; }

VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo* info, const void* /*allocator*/,
                      uint64_t* out) {
  Locked state;
  *out = state.driver.NewHandle<uint64_t>();
  From(device).buffers.Add(*out, std::make_shared<Buffer>(Buffer{info->size, nullptr}));
  return VK_SUCCESS;
}

VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info, const void* /*allocator*/,
                        uint64_t* out) {
  Locked state;
  *out = state.driver.NewHandle<uint64_t>();
  state.driver.counts["allocatedBytes"] += static_cast<int64_t>(info->allocationSize);
  state.driver.counts["allocations"]++;
  From(device).memories.Add(*out, std::make_shared<Memory>(Memory{info->allocationSize, {}}));
  return VK_SUCCESS;
}

template <auto Objects>
void Remove(VkDevice device, uint64_t handle) {
  const Locked state;
  (From(device).*Objects).Remove(handle);
}

void GetBufferMemoryRequirements(VkDevice device, uint64_t handle, VkMemoryRequirements* out) {
  const Locked state;
  if (const auto buffer = From(device).buffers.Find(handle, "an unknown buffer")) *out = {buffer->size, 8, 1};
}

VkResult BindBufferMemory(VkDevice device, uint64_t handle, uint64_t memory) {
  const Locked state;
  if (const auto buffer = From(device).buffers.Find(handle, "an unknown buffer"))
    buffer->memory = From(device).memories.Find(memory, "unknown memory");
  return VK_SUCCESS;
}

VkResult MapMemory(VkDevice device, uint64_t handle, VkDeviceSize /*offset*/, VkDeviceSize /*size*/,
                   VkMemoryMapFlags /*flags*/, void** out) {
  const Locked state;
  const auto memory = From(device).memories.Find(handle, "unknown memory");
  if (!memory) return VK_ERROR_MEMORY_MAP_FAILED;
  memory->words.resize(memory->size / sizeof(uint64_t));
  *out = memory->words.data();
  return VK_SUCCESS;
}

}  // namespace

void AddResourceCommands(Entries& entries) {
  for (const std::string type :
       {"DescriptorPool", "DescriptorSetLayout", "Framebuffer", "PipelineLayout", "ShaderModule"}) {
    entries.Add<Create>("vkCreate" + type);
    entries.Add<Destroy>("vkDestroy" + type);
  }
  entries.Add<AllocateDescriptorSets>("vkAllocateDescriptorSets");
  entries.Add<Ignore>("vkUpdateDescriptorSets");
  entries.Add<Ignore>("vkCmdBindDescriptorSets");
  entries.Add<CreateBuffer>("vkCreateBuffer");
  entries.Add<Remove<&Device::buffers>>("vkDestroyBuffer");
  entries.Add<AllocateMemory>("vkAllocateMemory");
  entries.Add<Remove<&Device::memories>>("vkFreeMemory");
  entries.Add<MapMemory>("vkMapMemory");
  entries.Add<GetBufferMemoryRequirements>("vkGetBufferMemoryRequirements");
  entries.Add<BindBufferMemory>("vkBindBufferMemory");
  entries.Add<CreateKernels<VkComputePipelineCreateInfo>>("vkCreateComputePipelines");
  entries.Add<CreateKernels<VkGraphicsPipelineCreateInfo>>("vkCreateGraphicsPipelines");
  entries.AddExtension<GetExecutables>("vkGetPipelineExecutablePropertiesKHR", kStatisticsExtension);
  entries.AddExtension<GetStatistics>("vkGetPipelineExecutableStatisticsKHR", kStatisticsExtension);
  entries.AddExtension<CreateShaders>("vkCreateShadersEXT", "VK_EXT_shader_object");
  entries.Add<Destroy>("vkDestroyPipeline");
  entries.Add<Succeed>("vkSetDebugUtilsObjectNameEXT");
}

}  // namespace sim
