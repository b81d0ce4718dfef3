#include "vulkan/own_handles/handle_recorder.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gpu_tracer {

HandleRecorder::HandleRecorder(std::shared_ptr<Device> device) : device_(std::move(device)) {
  const std::vector<Queue*> queues = device_->queues();
  const uint32_t family = queues.front()->familyIndex();
  bool oneFamily = true;
  for (const Queue* queue : queues) {
    timed_ = timed_ || queue->resetMethod() != ResetMethod::kUnsupported;
    oneFamily = oneFamily && queue->familyIndex() == family;
  }
  defaultPools_ = oneFamily ? device_->familyPools(family) : device_->addPools();
}

api::Status HandleRecorder::beginZone(CommandZone& zone, NameId name, uint64_t queue) {
  const Queue* named = queue != 0 ? device_->findQueue(toHandle<VkQueue>(queue)) : nullptr;
  if (queue != 0 && named == nullptr) return api::Status::kUnknownQueue;
  const bool timed = named != nullptr ? named->resetMethod() != ResetMethod::kUnsupported : timed_;
  device_->noteZoneInBuffer();
  auto* const commands = toHandle<VkCommandBuffer>(zone.commandBuffer);
  Recording& recording = recordingOf(commands);
  if (named != nullptr) recording.useQueuePools(named->pools());
  Timestamp at = Timestamp::untimed(timed ? DropReason::kLimit : DropReason::kUnsupportedQueue);
  if (timed && !recording.full()) at = recording.writeTimestamp(commands, zone.views);
  recording.begin(Kind::kZone, name, at, zone.id);
  zone.untimed = at.reason;
  return api::Status::kOk;
}

api::Status HandleRecorder::endZone(const CommandZone& zone, uint64_t commandBuffer) {
  auto* const commands = toHandle<VkCommandBuffer>(commandBuffer);
  Recording& recording = recordingOf(commands);
  const bool timed = zone.untimed == DropReason::kNone;
  recording.end(Kind::kZone,
                timed ? recording.writeTimestamp(commands, zone.views) : Timestamp::untimed(zone.untimed),
                zone.id);
  return api::Status::kOk;
}

api::Status HandleRecorder::startSubmit(Submit& submit, VkQueue handle, const VkCommandBuffer* buffers,
                                        size_t count) {
  Queue* const queue = submit.queue = device_->findQueue(handle);
  if (queue == nullptr) return api::Status::kUnknownQueue;

  std::vector<BatchPlan> plans(1);
  std::vector<std::shared_ptr<Recording>> recordings;
  for (size_t i = 0; i < count; i++) {
    Buffer* buffer = buffers_.find(buffers[i]);
    if (buffer == nullptr) continue;
    const bool repeats = std::exchange(buffer->submitted, true) && buffer->recording->queries() > 0 &&
                         std::count(recordings.begin(), recordings.end(), buffer->recording) > 0;
    if (repeats) return api::Status::kBufferInFlight;
    recordings.push_back(buffer->recording);
  }
  if (!queue->prepareResubmit(recordings)) return api::Status::kBufferInFlight;

  for (std::shared_ptr<Recording>& recording : recordings)
    plans[0].buffers.push_back({std::move(recording), 0, false});
  submit.pending = queue->prepare(plans, Detail::kZones);
  const PendingSubmit& pending = *submit.pending;
  const TimestampPair* timestampPair = pending.submissions[0].timestampPair.get();
  submit.preamble = submitOwn(*queue,
                              {pending.resets ? *pending.resets : nullptr,
                               timestampPair != nullptr ? timestampPair->before : nullptr},
                              VK_NULL_HANDLE);
  return api::Status::kOk;
}

void HandleRecorder::finishSubmit(Submit& submit, bool submitted) {
  PendingSubmit& pending = *submit.pending;
  const TimestampPair* timestampPair = pending.submissions[0].timestampPair.get();
  VkCommandBuffer copy = submitted && pending.copy ? pending.copy->commands : nullptr;
  // This is needed even after a failed submit. Our own buffers went before it, and the fence tells when they
  // can be used again.
  const VkResult result =
      submitOwn(*submit.queue, {timestampPair != nullptr ? timestampPair->after : nullptr, copy},
                pending.fence ? pending.fence->handle : VK_NULL_HANDLE);
  if (result == VK_ERROR_DEVICE_LOST || submit.preamble == VK_ERROR_DEVICE_LOST) device_->markLost();
  const bool fenced = pending.fence && result == VK_SUCCESS;
  if (submit.preamble != VK_SUCCESS) pending.discardResults(DropReason::kNoResources);
  submit.queue->commit(std::move(submit.pending), submitted ? VK_SUCCESS : VK_ERROR_UNKNOWN, fenced);
}

void HandleRecorder::close(bool deviceAlive) {
  ZoneRecorder::close(deviceAlive);
  // Destroying objects that unfinished work still uses would be invalid, so those are left to the device.
  if ((device_->close() || device_->lost()) && deviceAlive) device_->destroy();
}

Recording& HandleRecorder::startRecording(VkCommandBuffer commands) {
  Buffer& buffer = buffers_.add(commands);
  renew(buffer.recording, defaultPools_, device_->maxPendingZones());
  buffer.submitted = false;
  return *buffer.recording;
}

VkResult HandleRecorder::submitOwn(const Queue& queue, std::initializer_list<VkCommandBuffer> candidates,
                                   VkFence fence) {
  std::array<VkCommandBuffer, 2> buffers{};
  auto info = structure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.pCommandBuffers = buffers.data();
  for (VkCommandBuffer commands : candidates) {
    if (commands != VK_NULL_HANDLE) buffers.at(info.commandBufferCount++) = commands;
  }
  const uint32_t batches = info.commandBufferCount > 0 ? 1 : 0;
  if (batches == 0 && fence == VK_NULL_HANDLE) return VK_SUCCESS;
  return device_->table().vkQueueSubmit(queue.handle(), batches, &info, fence);
}

}  // namespace gpu_tracer
