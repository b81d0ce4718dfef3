#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <mutex>
#include <string>

namespace client {

// clang-format off
#define CLIENT_DEVICE_COMMANDS(X) \
  X(AllocateCommandBuffers) X(BeginCommandBuffer) X(CmdBeginDebugUtilsLabelEXT) X(CmdBindPipeline) \
  X(CmdDispatch) X(CmdEndDebugUtilsLabelEXT) X(CmdExecuteCommands) X(CmdPipelineBarrier) \
  X(CreateCommandPool) X(CreateComputePipelines) X(CreateFence) X(CreateShaderModule) \
  X(DestroyCommandPool) X(DestroyDevice) X(DestroyFence) X(DestroyPipeline) X(DestroyShaderModule) \
  X(EndCommandBuffer) X(FreeCommandBuffers) X(GetDeviceQueue) X(QueueSubmit) X(ResetCommandPool) \
  X(ResetFences) X(SetDebugUtilsObjectNameEXT) X(WaitForFences)
// clang-format on

// Aborts unless `result` is VK_SUCCESS.
void Check(VkResult result);

// An instance and a device with two queues, on the simulated driver. Owned by whoever makes it; any thread
// may call it.
class Gpu {
 public:
  static constexpr uint32_t kQueues = 2;

  Gpu();
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // A compute pipeline with a debug name; the caller destroys it.
  VkPipeline CreatePipeline(const std::string& name) const;
  void Submit(uint32_t queue, VkCommandBuffer buffer, VkFence fence);

  VkDevice device = VK_NULL_HANDLE;
#define CLIENT_DECLARE(name) PFN_vk##name name = nullptr;
  CLIENT_DEVICE_COMMANDS(CLIENT_DECLARE)
#undef CLIENT_DECLARE

 private:
  VkInstance instance_ = VK_NULL_HANDLE;
  std::array<VkQueue, kQueues> queues_{};
  std::array<std::mutex, kQueues> queue_mutexes_;
};

}  // namespace client
