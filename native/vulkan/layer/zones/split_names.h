// A render pass may be suspended in one command buffer and resumed in another. Its zone begins in the first,
// but is named after the draws of all, so its name is known only when the buffers are submitted together.

#pragma once

#include <optional>
#include <vector>

#include "vulkan/layer/kernels/shader_names.h"
#include "vulkan/pending_submit.h"

namespace gpu_tracer::layer {

// What one buffer adds to the name of a split pass, or of the barrier zone around one.
struct NamePart {
  Kind kind;
  const Recording* recording;
  // The event that begins the zone, if that is in this recording.
  std::optional<size_t> event;
  NameList names;
};

// `parts` are those of one batch, in the order in which they run.
std::vector<Rename> nameSplitZones(const std::vector<NamePart>& parts, ShaderNames& shaders);

}  // namespace gpu_tracer::layer
