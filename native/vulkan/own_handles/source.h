#pragma once

#include "session/source.h"

namespace gpu_tracer {

// The source for a program that passes its own Vulkan handles to createGpuTracer(). It needs no layer, and it
// times only the zones that the program begins itself.
Source& ownHandlesSource();

}  // namespace gpu_tracer
