#pragma once

#include <memory>

#include "util/handle_map.h"
#include "vulkan/zone_recorder.h"

namespace gpu_tracer {

// Records zones on a device that the layer does not see. It knows a command buffer only from the zones in it.
// It uses a queue only in startSubmit() and finishSubmit(), when the program is holding that queue for its
// own submit.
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

  // Returns the buffer's current recording. If the buffer has been submitted, a new zone means that the
  // program has reset it, so a new recording starts.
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
