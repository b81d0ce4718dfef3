#include "vulkan/layer/source.h"

#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

std::atomic<uint32_t> instanceCount{0};
std::atomic<uint32_t> wantedDeviceCount{0};
std::atomic<bool> startedLate{false};

// The layer sees submits and resets by itself, so this only has to begin and end zones.
class LayerRecorder final : public ZoneRecorder {
 public:
  explicit LayerRecorder(uint32_t device) : device_(device) {}

  uint32_t device() const override { return device_; }

  api::Status beginZone(CommandZone& zone, NameId name, uint64_t queue) override {
    CommandBuffer* buffer = commandBuffers.find(zone.commandBuffer);
    if (buffer == nullptr || !buffer->isRecording()) return api::Status::kUnknownCommandBuffer;
    if (const LayerQueue* named = queues.find(queue)) buffer->noteQueue(*named);
    buffer->beginZone(zone, name);
    return api::Status::kOk;
  }

  api::Status endZone(const CommandZone& zone, uint64_t commandBuffer) override {
    CommandBuffer* buffer = commandBuffers.find(commandBuffer);
    if (buffer == nullptr || !buffer->isRecording()) return api::Status::kUnknownCommandBuffer;
    buffer->endZone(zone);
    return api::Status::kOk;
  }

 private:
  const uint32_t device_;
};

class LayerSource final : public Source {
 public:
  std::string_view name() const override { return "vulkan-layer"; }

  std::unique_ptr<SourceConnection> connect(ProcessState& process, const void* /*options*/,
                                            api::Failure& /*failure*/) override {
    // A driver that was loaded without the layer's knowledge means that an instance was created without it.
    if (!process.tracesAutomatically() && instanceCount == 0) startedLate = platform::vulkanDriverLoaded();
    return makeRecorder(0);
  }

  api::SourceActivity activity() const override { return {instanceCount, wantedDeviceCount, startedLate}; }
};

}  // namespace

Source& source() {
  static LayerSource source;
  return source;
}

std::shared_ptr<Device> findTracedDevice(VkDevice device) {
  const LayerDevice* known = devices.find(dispatchKey(device));
  return known != nullptr ? known->traced : nullptr;
}

std::unique_ptr<SourceConnection> makeRecorder(uint32_t device) {
  return std::make_unique<LayerRecorder>(device);
}

void noteInstanceCreated() { instanceCount++; }

void noteDeviceCreated(bool wanted) {
  if (wanted) {
    wantedDeviceCount++;
  } else {
    startedLate = true;
  }
}

}  // namespace gpu_tracer::layer
