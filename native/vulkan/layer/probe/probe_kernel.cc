#include "vulkan/layer/probe/probe_kernel.h"

#include <optional>

namespace gpu_tracer::layer {
namespace {

constexpr uint32_t kThreads = 64;
constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

// words[gl_GlobalInvocationID.x] = 0;
// clang-format off
constexpr uint32_t kShader[] = {
    0x07230203, 0x00010000, 0, 19, 0,    // SPIR-V 1.0, with ids below 19
    0x00020011, 1,                       // OpCapability Shader
    0x0003000e, 0, 1,                    // OpMemoryModel Logical GLSL450
    0x0006000f, 5, 1, 0x6e69616d, 0, 8,  // OpEntryPoint GLCompute %1 "main" %8
    0x00060010, 1, 17, kThreads, 1, 1,   // OpExecutionMode %1 LocalSize kThreads 1 1
    0x00040047, 8, 11, 28,               // OpDecorate %8 BuiltIn GlobalInvocationId
    0x00040047, 9, 6, 4,                 // OpDecorate %9 ArrayStride 4
    0x00050048, 10, 0, 35, 0,            // OpMemberDecorate %10 0 Offset 0
    0x00030047, 10, 3,                   // OpDecorate %10 BufferBlock
    0x00040047, 12, 34, 0,               // OpDecorate %12 DescriptorSet 0
    0x00040047, 12, 33, 0,               // OpDecorate %12 Binding 0
    0x00020013, 2,                       // %2 = OpTypeVoid
    0x00030021, 3, 2,                    // %3 = OpTypeFunction %2
    0x00040015, 5, 32, 0,                // %5 = OpTypeInt 32 0
    0x00040017, 6, 5, 3,                 // %6 = OpTypeVector %5 3
    0x00040020, 7, 1, 6,                 // %7 = OpTypePointer Input %6
    0x0004003b, 7, 8, 1,                 // %8 = OpVariable %7 Input
    0x0003001d, 9, 5,                    // %9 = OpTypeRuntimeArray %5
    0x0003001e, 10, 9,                   // %10 = OpTypeStruct %9
    0x00040020, 11, 2, 10,               // %11 = OpTypePointer Uniform %10
    0x0004003b, 11, 12, 2,               // %12 = OpVariable %11 Uniform
    0x00040020, 13, 2, 5,                // %13 = OpTypePointer Uniform %5
    0x0004002b, 5, 14, 0,                // %14 = OpConstant %5 0
    0x00050036, 2, 1, 0, 3,              // %1 = OpFunction %2 None %3
    0x000200f8, 4,                       // %4 = OpLabel
    0x0004003d, 6, 15, 8,                // %15 = OpLoad %6 %8
    0x00050051, 5, 16, 15, 0,            // %16 = OpCompositeExtract %5 %15 0
    0x00060041, 13, 17, 12, 14, 16,      // %17 = OpAccessChain %13 %12 %14 %16
    0x0003003e, 17, 14,                  // OpStore %17 %14
    0x000100fd,                          // OpReturn
    0x00010038,                          // OpFunctionEnd
};
// clang-format on

// The first of the `allowed` types that is on the device. Other flags than these need features of their own.
std::optional<uint32_t> deviceMemoryType(const DeviceHandles& handles, uint32_t allowed) {
  constexpr VkMemoryPropertyFlags kHarmless = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                              VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                              VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  VkPhysicalDeviceMemoryProperties memory{};
  describe<PFN_vkGetPhysicalDeviceMemoryProperties>(handles, "vkGetPhysicalDeviceMemoryProperties", &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
    const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags & ~kHarmless;
    if (((allowed >> type) & 1) != 0 && flags == VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) return type;
  }
  return std::nullopt;
}

}  // namespace

bool ProbeKernel::create() {
  return loadCommands() && createBuffer() && createDescriptors() && createPipeline();
}

void ProbeKernel::destroy() const {
  if (pipeline_ != VK_NULL_HANDLE) own_.vkDestroyPipeline(vk_.device, pipeline_, nullptr);
  if (layout_ != VK_NULL_HANDLE) own_.vkDestroyPipelineLayout(vk_.device, layout_, nullptr);
  if (module_ != VK_NULL_HANDLE) own_.vkDestroyShaderModule(vk_.device, module_, nullptr);
  if (descriptorPool_ != VK_NULL_HANDLE) own_.vkDestroyDescriptorPool(vk_.device, descriptorPool_, nullptr);
  if (setLayout_ != VK_NULL_HANDLE) own_.vkDestroyDescriptorSetLayout(vk_.device, setLayout_, nullptr);
  if (buffer_ != VK_NULL_HANDLE) vk_.vkDestroyBuffer(vk_.device, buffer_, nullptr);
  if (memory_ != VK_NULL_HANDLE) vk_.vkFreeMemory(vk_.device, memory_, nullptr);
}

void ProbeKernel::bind(VkCommandBuffer commands) const {
  own_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  own_.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &descriptors_, 0,
                               nullptr);
}

bool ProbeKernel::loadCommands() {
  // The DeviceTable has these memory types only if it has the commands for buffers.
  bool hasAll = vk_.resultMemoryTypes != 0;
#define GPU_TRACER_LOAD(name)                                                                          \
  own_.vk##name = lookUp<PFN_vk##name>(device_.handles().getDeviceProcAddr, vk_.device, {"vk" #name}); \
  hasAll &= own_.vk##name != nullptr;
  GPU_TRACER_PROBE_COMMANDS(GPU_TRACER_LOAD)
#undef GPU_TRACER_LOAD
  return hasAll;
}

bool ProbeKernel::createBuffer() {
  auto info = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = sizeof(uint32_t) * kThreads * kMaxGroups;
  info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  if (!createObject(vk_.device, vk_.vkCreateBuffer, info, buffer_)) return false;
  VkMemoryRequirements needs{};
  vk_.vkGetBufferMemoryRequirements(vk_.device, buffer_, &needs);
  const std::optional<uint32_t> type = deviceMemoryType(device_.handles(), needs.memoryTypeBits);
  if (!type) return false;
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, *type};
  return createObject(vk_.device, vk_.vkAllocateMemory, allocation, memory_) &&
         vk_.vkBindBufferMemory(vk_.device, buffer_, memory_, 0) == VK_SUCCESS;
}

bool ProbeKernel::createDescriptors() {
  const VkDescriptorSetLayoutBinding binding{0, kStorage, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
  const VkDescriptorSetLayoutCreateInfo layout{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                               0, 1, &binding};
  const VkDescriptorPoolSize size{kStorage, 1};
  const VkDescriptorPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  if (!createObject(vk_.device, own_.vkCreateDescriptorSetLayout, layout, setLayout_) ||
      !createObject(vk_.device, own_.vkCreateDescriptorPool, pool, descriptorPool_))
    return false;
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        descriptorPool_, 1, &setLayout_};
  if (own_.vkAllocateDescriptorSets(vk_.device, &set, &descriptors_) != VK_SUCCESS) return false;
  const VkDescriptorBufferInfo buffer{buffer_, 0, VK_WHOLE_SIZE};
  auto write = structure<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
  write.dstSet = descriptors_;
  write.descriptorCount = 1;
  write.descriptorType = kStorage;
  write.pBufferInfo = &buffer;
  own_.vkUpdateDescriptorSets(vk_.device, 1, &write, 0, nullptr);
  return true;
}

bool ProbeKernel::createPipeline() {
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, sizeof kShader,
                                      kShader};
  const VkPipelineLayoutCreateInfo layout{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout_, 0, nullptr};
  if (!createObject(vk_.device, own_.vkCreateShaderModule, code, module_) ||
      !createObject(vk_.device, own_.vkCreatePipelineLayout, layout, layout_))
    return false;
  auto info = structure<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = module_;
  info.stage.pName = "main";
  info.layout = layout_;
  return own_.vkCreateComputePipelines(vk_.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_) ==
         VK_SUCCESS;
}

}  // namespace gpu_tracer::layer
