#pragma once

#include <array>

#include "vulkan/layer/kernels/shader_names.h"

namespace gpu_tracer::layer {

// The names of the pipelines and shader objects that a command buffer has bound.
//
// Owned by a CommandBuffer, and used by the thread that records it.
class BoundShaders {
 public:
  void bindPipeline(VkPipelineBindPoint point, NameId name);
  // Names::kOther unbinds the stage.
  void bindShader(VkShaderStageFlagBits stage, NameId name);

  // The work from now on is that of this one of the WebGpuPipelines; 0 for none.
  void setWebGpuPipeline(uint32_t pipeline) {
    webGpuPipeline_ = pipeline;
    awaitsIndirect_ = false;
  }
  // The WebGPU pipeline is for an indirect dispatch. A direct one that comes first is Dawn's check of its
  // arguments.
  void awaitIndirect() { awaitsIndirect_ = true; }

  NameId compute(ShaderNames& names, bool isDirect) {
    awaitsIndirect_ &= isDirect;
    return awaitsIndirect_ ? names.ofIndirectCheck() : nameOfWork(compute_, names);
  }
  NameId rayTracing() const { return rayTracing_; }
  // The pipeline's name, or those of the shader objects in the order of their stages.
  NameId graphics(ShaderNames& names) {
    if (stagesChanged_) joinStages(names);
    return nameOfWork(graphics_, names);
  }

 private:
  static constexpr std::array<VkShaderStageFlagBits, 7> kGraphicsStages = {
      VK_SHADER_STAGE_TASK_BIT_EXT,
      VK_SHADER_STAGE_MESH_BIT_EXT,
      VK_SHADER_STAGE_VERTEX_BIT,
      VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
      VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
      VK_SHADER_STAGE_GEOMETRY_BIT,
      VK_SHADER_STAGE_FRAGMENT_BIT,
  };

  NameId nameOfWork(NameId name, ShaderNames& names) const {
    return webGpuPipeline_ == 0 ? name : names.asWebGpuPipeline(name, webGpuPipeline_);
  }
  void joinStages(ShaderNames& names);

  NameId compute_ = Names::kOther;
  NameId rayTracing_ = Names::kOther;
  NameId graphics_ = Names::kOther;
  // In the order of kGraphicsStages.
  std::array<NameId, kGraphicsStages.size()> stages_{};
  uint32_t webGpuPipeline_ = 0;
  bool awaitsIndirect_ = false;
  bool stagesChanged_ = false;
};

}  // namespace gpu_tracer::layer
