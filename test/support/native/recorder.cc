#include "recorder.h"

namespace client {

Recorder::Recorder(Gpu& gpu, const std::string& kernel) : gpu_(gpu), pipeline_(gpu.CreatePipeline(kernel)) {
  const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, 0};
  Check(gpu_.CreateFence(gpu_.device, &info, nullptr, &fence_));
  pool_ = gpu_.CreatePool();
}

Recorder::~Recorder() {
  gpu_.DestroyCommandPool(gpu_.device, pool_, nullptr);
  gpu_.DestroyFence(gpu_.device, fence_, nullptr);
  gpu_.DestroyPipeline(gpu_.device, pipeline_, nullptr);
}

void Recorder::Dispatch(VkCommandBuffer buffer, int count) {
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  gpu_.CmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  for (int i = 0; i < count; ++i) {
    gpu_.CmdDispatch(buffer, 100 + dispatches_++ % 900, 1, 1);
    if (i % 2 == 1) gpu_.CmdPipelineBarrier(buffer, kStage, kStage, 0, 0, nullptr, 0, nullptr, 0, nullptr);
  }
}

void Recorder::Round() {
  constexpr int kEachBuffer = kDispatches / Gpu::kQueues / 2;
  VkCommandBuffer abandoned = gpu_.Begin(pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  Dispatch(abandoned, kEachBuffer);
  VkCommandBuffer secondary = gpu_.Begin(pool_, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  Dispatch(secondary, kEachBuffer);
  Check(gpu_.EndCommandBuffer(secondary));

  VkCommandBuffer primary = gpu_.Begin(pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  const std::string name = "round " + std::to_string(rounds_ % 50);
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name.c_str(), {}};
  gpu_.CmdBeginDebugUtilsLabelEXT(primary, &label);
  Dispatch(primary, kEachBuffer);
  gpu_.CmdExecuteCommands(primary, 1, &secondary);
  gpu_.CmdEndDebugUtilsLabelEXT(primary);
  Check(gpu_.EndCommandBuffer(primary));

  for (uint32_t queue = 0; queue < Gpu::kQueues; ++queue) {
    gpu_.Submit(queue, primary, fence_);
    Check(gpu_.WaitForFences(gpu_.device, 1, &fence_, VK_TRUE, UINT64_MAX));
    Check(gpu_.ResetFences(gpu_.device, 1, &fence_));
  }

  const uint32_t way = rounds_++ % 3;
  if (way == 0) {
    const VkCommandBuffer buffers[] = {secondary, abandoned, primary};
    gpu_.FreeCommandBuffers(gpu_.device, pool_, 3, buffers);
  } else if (way == 1) {
    Check(gpu_.ResetCommandPool(gpu_.device, pool_, 0));
  } else {
    gpu_.DestroyCommandPool(gpu_.device, pool_, nullptr);
    pool_ = gpu_.CreatePool();
  }
}

}  // namespace client
