#pragma once

#include <memory>

#include "core/registry.h"
#include "core/zone_recorder.h"

namespace gpu_tracer {

// Zones on a device that the layer does not see. It knows a command buffer only by the zones in it, and
// touches a queue only between beforeSubmit() and afterSubmit(), while the caller is holding the queue for
// its own submit.
class HandleRecorder final : public ZoneRecorder {
 public:
  // `timed`: some queue of the device has timestamps.
  HandleRecorder(std::shared_ptr<Device> device, bool timed) : device_(std::move(device)), timed_(timed) {}

  api::Status beginZone(Zone& zone, NameId name, VkQueue queue) override;
  api::Status endZone(const Zone& zone, VkCommandBuffer commands) override;
  api::Status beforeSubmit(Submit& submit, VkQueue handle, const VkCommandBuffer* buffers,
                           size_t count) override;
  void afterSubmit(Submit& submit, bool submitted) override;
  void discard(VkCommandBuffer commands) override;

 private:
  struct Buffer {
    std::shared_ptr<Recording> recording;
    bool submitted;
  };

  // What is being recorded into the buffer. A zone in one that has been submitted means that it was reset.
  Recording& recordingOf(VkCommandBuffer commands) {
    const Buffer* buffer = buffers_.find(commands);
    return buffer != nullptr && !buffer->submitted ? *buffer->recording : startRecording(commands);
  }
  Recording& startRecording(VkCommandBuffer commands);
  VkResult submitOwn(const Queue& queue, std::initializer_list<VkCommandBuffer> candidates, VkFence fence);

  std::shared_ptr<Device> device_;
  const bool timed_;
  Registry<Buffer> buffers_;
};

}  // namespace gpu_tracer
