// `gpu-tracer run` has libraries name their kernels through two variables, which a script on the way may
// replace. These say so in the trace, because its rows would only show hashes. Any thread.

#pragma once

#include "core/runtime.h"

namespace gpu_tracer::layer {

// An instance is being created.
void checkLlamaNames(Runtime& runtime, const VkApplicationInfo* application);
// A shader of Dawn's has come without its WGSL names.
void noteDawnWithoutNames(Runtime& runtime);

}  // namespace gpu_tracer::layer
