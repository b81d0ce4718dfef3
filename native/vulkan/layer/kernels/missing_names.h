// `gpu-tracer run` sets two environment variables that make libraries name their kernels. A script may
// replace them, and the kernels then have only hashes for names. These functions put a warning about that in
// the trace. Any thread.

#pragma once

#include "session/process_state.h"
#include "vulkan/device_table.h"

namespace gpu_tracer::layer {

// Call this when an instance is created.
void checkLlamaNames(ProcessState& process, const VkApplicationInfo* application);
// Call this when Dawn creates a shader module that has no WGSL names.
void noteDawnWithoutNames(ProcessState& process);

}  // namespace gpu_tracer::layer
