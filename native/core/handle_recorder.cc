#include "core/handle_recorder.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gpu_tracer {

api::Status HandleRecorder::beginZone(Zone& zone, NameId name, VkQueue queue) {
  bool timed = timed_;
  if (queue != VK_NULL_HANDLE) {
    const Queue* known = device_->findQueue(queue);
    if (known == nullptr) return api::Status::kUnknownQueue;
    timed = known->resetMethod() != ResetMethod::kUnsupported;
  }
  device_->noteZoneInBuffer();
  Recording& recording = recordingOf(zone.commands);
  Stamp at = Stamp::untimed(timed ? DropReason::kLimit : DropReason::kUnsupportedQueue);
  if (timed && !recording.full()) at = recording.writeTimestamp(zone.commands, zone.views);
  recording.begin(Kind::kZone, name, at, zone.id);
  zone.untimed = at.reason;
  return api::Status::kOk;
}

api::Status HandleRecorder::endZone(const Zone& zone, VkCommandBuffer commands) {
  Recording& recording = recordingOf(commands);
  const bool timed = zone.untimed == DropReason::kNone;
  recording.end(Kind::kZone,
                timed ? recording.writeTimestamp(commands, zone.views) : Stamp::untimed(zone.untimed),
                zone.id);
  return api::Status::kOk;
}

api::Status HandleRecorder::beforeSubmit(Submit& submit, VkQueue handle, const VkCommandBuffer* buffers,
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
  if (!queue->settle(recordings)) return api::Status::kBufferInFlight;

  for (std::shared_ptr<Recording>& recording : recordings)
    plans[0].buffers.push_back({std::move(recording), 0, false});
  submit.flight = queue->prepare(plans, Detail::kZones);
  const Flight& flight = *submit.flight;
  const Bracket* bracket = flight.submissions[0].bracket.get();
  submit.preamble = submitOwn(
      *queue, {flight.resets ? *flight.resets : nullptr, bracket != nullptr ? bracket->before : nullptr},
      VK_NULL_HANDLE);
  return api::Status::kOk;
}

void HandleRecorder::afterSubmit(Submit& submit, bool submitted) {
  Flight& flight = *submit.flight;
  const Bracket* bracket = flight.submissions[0].bracket.get();
  VkCommandBuffer copy = submitted && flight.copy ? flight.copy->commands : nullptr;
  // Even after a failed submit: our own buffers went before it, and cannot be used again until they have run.
  const VkResult result = submitOwn(*submit.queue, {bracket != nullptr ? bracket->after : nullptr, copy},
                                    flight.fence ? flight.fence->handle : VK_NULL_HANDLE);
  if (result == VK_ERROR_DEVICE_LOST || submit.preamble == VK_ERROR_DEVICE_LOST) device_->markLost();
  const bool fenced = flight.fence && result == VK_SUCCESS;
  if (submit.preamble != VK_SUCCESS) flight.forfeit(DropReason::kNoResources);
  submit.queue->commit(std::move(submit.flight), submitted ? VK_SUCCESS : VK_ERROR_UNKNOWN, fenced);
}

void HandleRecorder::discard(VkCommandBuffer commands) { buffers_.remove(commands); }

Recording& HandleRecorder::startRecording(VkCommandBuffer commands) {
  Buffer& buffer = buffers_.add(commands);
  renew(buffer.recording, device_->pools(), device_->maxPendingZones());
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
