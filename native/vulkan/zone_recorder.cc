#include "vulkan/zone_recorder.h"

#include "vulkan/c_api.h"

namespace gpu_tracer {

api::Status ZoneRecorder::beforeSubmit(uint64_t queue, const uint64_t* commandBuffers, size_t count) {
  static_assert(sizeof(VkCommandBuffer) == sizeof *commandBuffers);
  return startSubmit(submit_, toHandle<VkQueue>(queue),
                     reinterpret_cast<const VkCommandBuffer*>(commandBuffers), count);
}

void* ZoneRecorder::nativeHandle(uint32_t session) {
  if (cApi_ == nullptr) cApi_ = &CApi::open(ProcessState::get(), session, *this);
  return static_cast<GpuTracer*>(cApi_);
}

void ZoneRecorder::close(bool /*deviceAlive*/) {
  if (cApi_ != nullptr) cApi_->close();
}

}  // namespace gpu_tracer
