#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <chrono>
#include <string>
#include <vector>

namespace bench {

// clang-format off
#define BENCH_COMMANDS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) \
  X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdDispatch) X(CmdPipelineBarrier) X(CmdPushConstants) \
  X(CmdWriteTimestamp) X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
  X(CreateDescriptorSetLayout) X(CreateFence) X(CreatePipelineLayout) X(CreateQueryPool) X(CreateShaderModule) \
  X(EndCommandBuffer) X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetQueryPoolResults) X(QueueSubmit) \
  X(QueueWaitIdle) X(ResetFences) X(ResetQueryPool) X(UpdateDescriptorSets) X(WaitForFences)
// clang-format on

// How long `work` takes.
template <typename Work>
double elapsedNs(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

// What to record.
struct Work {
  uint32_t dispatches = 0;
  uint32_t groups = 1;
  uint32_t rounds = 1;
  // After each dispatch.
  bool barriers = false;
  // Two around each dispatch, as Tracy and IREE write.
  bool timestamps = false;
};

// The best Vulkan 1.2 device, with one queue and one kernel. It lasts until the process ends, and ends the
// process if a call fails. Different threads may record different buffers.
class Gpu {
 public:
  static constexpr uint32_t kQueries = 32768;

  Gpu();

  // Each has a pool of its own.
  VkCommandBuffer newCommandBuffer() const;
  void begin(VkCommandBuffer commands) const;
  void end(VkCommandBuffer commands) const;
  // Between begin() and end().
  void record(VkCommandBuffer commands, const Work& work) const;
  void dispatch(VkCommandBuffer commands) const { vkCmdDispatch(commands, 1, 1, 1); }
  void submit(VkCommandBuffer commands, VkFence signal = VK_NULL_HANDLE) const;
  void wait() const;
  void submitAndWaitForFence(VkCommandBuffer commands) const;

  // The host time of the Vulkan calls alone for this many zones: two timestamps each, read and reset in bulk.
  double bareZonesNs(VkCommandBuffer commands, uint32_t zones);
  // The same for recording and submitting this many dispatches, with one timestamp after each.
  double bareTimedDispatchesNs(VkCommandBuffer commands, uint32_t dispatches);
  // The GPU time from the start of one submission of `work` to the start of the next.
  double periodNs(const Work& work);

  std::string name;
  VkDeviceSize memoryBytes = 0;
  bool isCpu = false;
  bool calibrated = false;
  PFN_vkGetInstanceProcAddr getInstanceProcAddr = nullptr;
  PFN_vkGetDeviceProcAddr getDeviceProcAddr = nullptr;
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;

 private:
  void createDevice();
  void createKernel();
  VkBuffer createBuffer();
  // Returns how long it took.
  double readAndResetNs(uint32_t count);
  void stamp(VkCommandBuffer commands, uint32_t query) const;

#define BENCH_DECLARE(command) \
  PFN_vk##command vk##command = nullptr;  // NOLINT(readability-identifier-naming)
  BENCH_COMMANDS(BENCH_DECLARE)
#undef BENCH_DECLARE
  double nsPerTick_ = 1;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  VkDescriptorSet descriptors_ = VK_NULL_HANDLE;
  VkQueryPool queries_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  std::vector<VkCommandBuffer> periodic_;
  std::vector<uint64_t> ticks_ = std::vector<uint64_t>(kQueries);
};

}  // namespace bench
