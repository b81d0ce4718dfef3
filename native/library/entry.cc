// The addon's entry point into the core library, and the list of sources. To add a source, add it here.

#include "cuda/source.h"
#include "platform/platform.h"
#include "session/session_factory.h"
#include "vulkan/layer/source.h"
#include "vulkan/own_handles/source.h"

GPU_TRACER_EXPORT gpu_tracer::api::SessionFactory* gpuTracerGetCore(uint32_t abi) {
  static auto& factory = *new gpu_tracer::SessionFactory({
      &gpu_tracer::layer::source(),
      &gpu_tracer::ownHandlesSource(),
#ifdef __linux__
      &gpu_tracer::cuda::source(),
#endif
  });
  return abi == gpu_tracer::api::kAbi ? &factory : nullptr;
}
