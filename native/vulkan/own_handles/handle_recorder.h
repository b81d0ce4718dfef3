#pragma once

#include <memory>

#include "util/handle_map.h"
#include "vulkan/zone_recorder.h"

namespace gpu_tracer {

// Zones on a device that the layer does not see. It knows a command buffer only by the zones in it, and
// touches a queue only between beforeSubmit() and afterSubmit(), while the caller is holding the queue for
// its own submit.
class HandleRecorder final : public ZoneRecorder {
 public:
  // The device must have all its queues already. The recorder closes it.
  explicit HandleRecorder(std::shared_ptr<Device> device);

  uint32_t device() const override { return device_->origin().device; }
  api::Status beginZone(CommandZone& zone, NameId name, uint64_t queue) override;
  api::Status endZone(const CommandZone& zone, uint64_t commandBuffer) override;
  api::Status startSubmit(Submit& submit, VkQueue handle, const VkCommandBuffer* buffers,
                          size_t count) override;
  void finishSubmit(Submit& submit, bool submitted) override;
  void discard(uint64_t commandBuffer) override { buffers_.remove(commandBuffer); }
  void close(bool deviceAlive) override;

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
  // Some queue of the device has timestamps.
  bool timed_ = false;
  // For zones that name no queue. A command buffer does not tell its family, so these are a family's only if
  // all the queues are in one.
  std::shared_ptr<QueryPools> defaultPools_;
  HandleMap<Buffer> buffers_;
};

}  // namespace gpu_tracer
