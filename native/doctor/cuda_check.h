// The CUDA program behind `gpu-tracer doctor`.

#pragma once

namespace gpu_tracer::doctor {

// Fills a buffer on the first GPU, and waits for that. Returns false if the system has no CUDA driver. A call
// that fails throws std::runtime_error. It frees nothing, so it is for a process that ends soon after.
bool exerciseCuda();

}  // namespace gpu_tracer::doctor
