#include "vulkan/layer/kernels/bound_shaders.h"

#include <algorithm>

namespace gpu_tracer::layer {

void BoundShaders::bindPipeline(VkPipelineBindPoint point, NameId name) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) compute_ = name;
  if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) rayTracing_ = name;
  if (point != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  // A pipeline unbinds every shader object of its stages.
  graphics_ = name;
  stages_ = {};
  stagesChanged_ = false;
}

void BoundShaders::bindShader(VkShaderStageFlagBits stage, NameId name) {
  if (stage == VK_SHADER_STAGE_COMPUTE_BIT) compute_ = name;
  for (size_t i = 0; i < stages_.size(); i++) {
    if (kGraphicsStages[i] != stage) continue;
    stages_[i] = name;
    stagesChanged_ = true;
  }
}

void BoundShaders::joinStages(ShaderNames& names) {
  graphics_ = Names::kOther;
  for (auto stage = stages_.begin(); stage != stages_.end(); ++stage) {
    if (*stage == Names::kOther || std::find(stages_.begin(), stage, *stage) != stage) continue;
    // Names are joined two at a time, because a NameList shows only the first three.
    NameList pair;
    if (graphics_ != Names::kOther) pair.add(graphics_, names.names());
    pair.add(*stage, names.names());
    graphics_ = names.nameOf(pair);
  }
  stagesChanged_ = false;
}

}  // namespace gpu_tracer::layer
