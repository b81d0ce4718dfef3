#pragma once

#include <memory>
#include <unordered_map>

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
  api::Status beforeSubmit(VkQueue handle, const uint64_t* commandBuffers, size_t count) override;
  void afterSubmit(bool submitted) override;
  void discard(VkCommandBuffer commands) override;

 private:
  struct Buffer {
    std::shared_ptr<Recording> recording;
    bool submitted = true;
  };

  // What is being recorded into the buffer. A zone in one that has been submitted means that it was reset.
  Recording& recordingOf(VkCommandBuffer commands) {
    return commands == lastCommands_ ? *lastRecording_ : findRecording(commands);
  }
  Recording& findRecording(VkCommandBuffer commands);
  VkResult submitOwn(std::initializer_list<VkCommandBuffer> candidates, VkFence fence);

  std::shared_ptr<Device> device_;
  const bool timed_;
  std::unordered_map<VkCommandBuffer, Buffer> buffers_;
  // The last answer of recordingOf().
  VkCommandBuffer lastCommands_ = VK_NULL_HANDLE;
  Recording* lastRecording_ = nullptr;

  // Between beforeSubmit() and afterSubmit().
  Queue* queue_ = nullptr;
  std::unique_ptr<Flight> flight_;
  VkResult preamble_ = VK_SUCCESS;
  std::vector<BatchPlan> plans_{1};
};

}  // namespace gpu_tracer
