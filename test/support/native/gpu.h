#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <mutex>
#include <string>
#include <vector>

namespace client {

// clang-format off
#define CLIENT_DEVICE_COMMANDS(X) \
  X(AllocateCommandBuffers) X(BeginCommandBuffer) X(CmdBeginDebugUtilsLabelEXT) X(CmdBindPipeline) \
  X(CmdDispatch) X(CmdEndDebugUtilsLabelEXT) X(CmdExecuteCommands) X(CmdPipelineBarrier) \
  X(CmdResetQueryPool) X(CreateQueryPool) X(DestroyQueryPool) X(DeviceWaitIdle) \
  X(CreateCommandPool) X(CreateComputePipelines) X(CreateFence) X(CreateShaderModule) \
  X(DestroyCommandPool) X(DestroyDevice) X(DestroyFence) X(DestroyPipeline) X(DestroyShaderModule) \
  X(EndCommandBuffer) X(FreeCommandBuffers) X(GetDeviceQueue) X(QueueSubmit) X(ResetCommandPool) \
  X(ResetFences) X(SetDebugUtilsObjectNameEXT) X(WaitForFences)
// clang-format on

// Aborts unless `result` is VK_SUCCESS.
void Check(VkResult result);

// An instance and a device with up to two queues. Owned by whoever makes it; any thread may call it.
class Gpu {
 public:
  static constexpr uint32_t kQueues = 2;

  // `features` is the chain of the VkDeviceCreateInfo.
  explicit Gpu(uint32_t queues = kQueues, const void* features = nullptr,
               const std::vector<const char*>& extensions = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // The caller destroys it.
  VkCommandPool CreatePool() const;
  // A new command buffer that is being recorded.
  VkCommandBuffer Begin(VkCommandPool pool, VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                        VkCommandBufferUsageFlags usage = 0) const;
  // A compute pipeline with a debug name; the caller destroys it.
  VkPipeline CreatePipeline(const std::string& name) const;
  void NamePipeline(VkPipeline pipeline, const std::string& name) const;
  // For the commands that are not members.
  PFN_vkVoidFunction LookUp(const char* name) const;
  void Submit(uint32_t queue, VkCommandBuffer buffer, VkFence fence);
  // Vulkan forbids this while the device lives. Nothing may be called afterwards, not even the destructor.
  void DestroyInstanceAlone();

  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  // One query of the program's own.
  VkQueryPool queries = VK_NULL_HANDLE;
#define CLIENT_DECLARE(name) PFN_vk##name name = nullptr;
  CLIENT_DEVICE_COMMANDS(CLIENT_DECLARE)
#undef CLIENT_DECLARE

 private:
  VkInstance instance_ = VK_NULL_HANDLE;
  std::array<VkQueue, kQueues> queues_{};
  std::array<std::mutex, kQueues> queue_mutexes_;
};

}  // namespace client
