// `gpu-tracer run` sets two environment variables that make libraries name their kernels. A script may
// replace them, and the kernels then have only hashes for names. These functions say what has become of
// the variables, and put a warning in the trace if they are gone. Any thread.

#pragma once

#include "session/process_state.h"
#include "vulkan/device_table.h"

namespace gpu_tracer::layer {

// Whether an instance is of a library that labels its work only because `run` or a tracer has set its
// variable.
bool hasRequestedLabels(const VkApplicationInfo* application);
// Call this when an instance is created.
void checkLlamaNames(ProcessState& process, const VkApplicationInfo* application);
// Call this when Dawn creates a shader module that has no WGSL names.
void noteDawnWithoutNames(ProcessState& process);

}  // namespace gpu_tracer::layer
