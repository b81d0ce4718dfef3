#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "vulkan/device_table.h"

namespace gpu_tracer::layer {

// Asks the driver whether it found one pipeline in the program's cache.
//
//   feedback.attachTo(request);        // a copy of the program's create-info
//   ...create the pipeline...
//   hit = wasInCache(request.pNext);
//
// It must stay where it is until then.
class CreationFeedback {
 public:
  template <typename Info>
  void attachTo(Info& request) {
    uint32_t stages = 1;
    if constexpr (!std::is_same_v<Info, VkComputePipelineCreateInfo>) stages = request.stageCount;
    // A library without shaders may have garbage for its count of stages.
    if (stages > kMaxStages || findInChain<VkPipelineCreationFeedbackCreateInfo>(request.pNext, kType))
      return;
    // Older drivers need room for every stage.
    stages_.resize(stages);
    info_ = {kType, request.pNext, &whole_, stages, stages_.data()};
    request.pNext = &info_;
  }

  // It reads the program's own feedback just as well. Returns nothing if the driver did not say.
  static std::optional<bool> wasInCache(const void* chain) {
    const auto* info = findInChain<VkPipelineCreationFeedbackCreateInfo>(chain, kType);
    const VkPipelineCreationFeedbackFlags flags =
        info != nullptr ? info->pPipelineCreationFeedback->flags : 0;
    if ((flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT) == 0) return std::nullopt;
    return (flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT) != 0;
  }

 private:
  static constexpr VkStructureType kType = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO;
  static constexpr uint32_t kMaxStages = 1024;

  VkPipelineCreationFeedbackCreateInfo info_{};
  VkPipelineCreationFeedback whole_{};
  std::vector<VkPipelineCreationFeedback> stages_;
};

}  // namespace gpu_tracer::layer
