// The source for CUDA. Its driver loads the core library in cuInit(), because of CUDA_INJECTION64_PATH. If
// that has already happened when the first tracer is created, the source attaches then.

#pragma once

#include "session/source.h"

namespace gpu_tracer::cuda {

Source& source();

}  // namespace gpu_tracer::cuda
