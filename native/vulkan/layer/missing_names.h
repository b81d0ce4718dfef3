// `gpu-tracer run` has libraries name their kernels through two variables, which a script on the way may
// replace. These say so in the trace, because its rows would only show hashes. Any thread.

#pragma once

#include "session/process_state.h"
#include "vulkan/device_table.h"

namespace gpu_tracer::layer {

// An instance is being created.
void checkLlamaNames(ProcessState& process, const VkApplicationInfo* application);
// A shader of Dawn's has come without its WGSL names.
void noteDawnWithoutNames(ProcessState& process);

}  // namespace gpu_tracer::layer
