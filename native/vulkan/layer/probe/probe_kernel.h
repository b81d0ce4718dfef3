#pragma once

#include "vulkan/device.h"

namespace gpu_tracer::layer {

// Calls a vkCreate or vkAllocate command. One that fails may have written anything to the handle.
template <typename Create, typename Info, typename Handle>
bool createObject(VkDevice device, Create command, const Info& info, Handle& handle) {
  if (command(device, &info, nullptr, &handle) != VK_SUCCESS) handle = VK_NULL_HANDLE;
  return handle != VK_NULL_HANDLE;
}

// The least kernel that is like a program's: each thread writes one word to a buffer of the kernel's own. A
// timestamp costs 0.2 µs less after a kernel that writes nothing.
//
//   ProbeKernel kernel(device);
//   if (!kernel.create()) ...
//   kernel.bind(commands);
//   kernel.dispatch(commands, groups);
//   kernel.destroy();                    // unless the commands still run
//
// One thread.
class ProbeKernel {
 public:
  static constexpr uint32_t kMaxGroups = 512;

  explicit ProbeKernel(const Device& device) : device_(device), vk_(device.table()) {}

  bool create();
  void destroy() const;
  void bind(VkCommandBuffer commands) const;
  void dispatch(VkCommandBuffer commands, uint32_t groups) const {
    own_.vkCmdDispatch(commands, groups, 1, 1);
  }

 private:
  // clang-format off
#define GPU_TRACER_PROBE_COMMANDS(X) \
  X(AllocateDescriptorSets) X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdDispatch) X(CreateComputePipelines) \
  X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreatePipelineLayout) X(CreateShaderModule) \
  X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyPipeline) X(DestroyPipelineLayout) \
  X(DestroyShaderModule) X(UpdateDescriptorSets)
  // clang-format on

  bool loadCommands();
  bool createBuffer();
  bool createDescriptors();
  bool createPipeline();

  const Device& device_;
  const DeviceTable& vk_;
  // The commands that the DeviceTable lacks.
  struct {
#define GPU_TRACER_DECLARE(name) PFN_vk##name vk##name = nullptr;
    GPU_TRACER_PROBE_COMMANDS(GPU_TRACER_DECLARE)
#undef GPU_TRACER_DECLARE
  } own_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  VkDescriptorSetLayout setLayout_ = VK_NULL_HANDLE;
  VkDescriptorPool descriptorPool_ = VK_NULL_HANDLE;
  VkDescriptorSet descriptors_ = VK_NULL_HANDLE;
  VkShaderModule module_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
};

}  // namespace gpu_tracer::layer
