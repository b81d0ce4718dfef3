#include "core/handle_recorder.h"

#include <algorithm>
#include <array>

namespace gpu_tracer {

api::Status HandleRecorder::beginZone(Zone& zone, NameId name, VkQueue queue) {
  bool timed = timed_;
  if (queue != VK_NULL_HANDLE) {
    const Queue* known = device_->findQueue(queue);
    if (known == nullptr) return api::Status::kUnknownQueue;
    timed = known->resetMethod() != ResetMethod::kUnsupported;
  }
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

api::Status HandleRecorder::beforeSubmit(VkQueue handle, const uint64_t* commandBuffers, size_t count) {
  queue_ = device_->findQueue(handle);
  if (queue_ == nullptr) return api::Status::kUnknownQueue;
  lastCommands_ = VK_NULL_HANDLE;

  std::vector<std::shared_ptr<Recording>>& recordings = plans_[0].recordings;
  bool repeats = false;
  for (size_t i = 0; i < count; i++) {
    const auto buffer = buffers_.find(toHandle<VkCommandBuffer>(commandBuffers[i]));
    if (buffer == buffers_.end()) continue;
    const std::shared_ptr<Recording>& recording = buffer->second.recording;
    repeats = repeats || (buffer->second.submitted && recording->queries() > 0 &&
                          std::count(recordings.begin(), recordings.end(), recording) > 0);
    buffer->second.submitted = true;
    recordings.push_back(recording);
  }
  if (!repeats && queue_->settle(recordings)) flight_ = queue_->prepare(plans_, Detail::kZones);
  recordings.clear();
  if (!flight_) return api::Status::kBufferInFlight;

  const Bracket* bracket = flight_->submissions[0].bracket.get();
  preamble_ = submitOwn(
      {flight_->resets ? *flight_->resets : nullptr, bracket != nullptr ? bracket->before : nullptr},
      VK_NULL_HANDLE);
  return api::Status::kOk;
}

void HandleRecorder::afterSubmit(bool submitted) {
  const Bracket* bracket = flight_->submissions[0].bracket.get();
  VkCommandBuffer copy = submitted && flight_->copy ? flight_->copy->commands : nullptr;
  // Even after a failed submit: our own buffers went before it, and cannot be used again until they have run.
  const VkResult result = submitOwn({bracket != nullptr ? bracket->after : nullptr, copy},
                                    flight_->fence ? flight_->fence->handle : VK_NULL_HANDLE);
  if (result == VK_ERROR_DEVICE_LOST || preamble_ == VK_ERROR_DEVICE_LOST) device_->markLost();
  const bool fenced = flight_->fence && result == VK_SUCCESS;
  if (preamble_ != VK_SUCCESS) flight_->forfeit(DropReason::kNoResources);
  queue_->commit(std::move(flight_), submitted ? VK_SUCCESS : VK_ERROR_UNKNOWN, fenced);
}

void HandleRecorder::discard(VkCommandBuffer commands) {
  buffers_.erase(commands);
  lastCommands_ = VK_NULL_HANDLE;
}

Recording& HandleRecorder::findRecording(VkCommandBuffer commands) {
  Buffer& buffer = buffers_[commands];
  if (buffer.submitted) renew(buffer.recording, device_->pools(), device_->maxPendingZones());
  buffer.submitted = false;
  lastCommands_ = commands;
  lastRecording_ = buffer.recording.get();
  return *lastRecording_;
}

VkResult HandleRecorder::submitOwn(std::initializer_list<VkCommandBuffer> candidates, VkFence fence) {
  std::array<VkCommandBuffer, 2> buffers{};
  auto info = structure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.pCommandBuffers = buffers.data();
  for (VkCommandBuffer commands : candidates) {
    if (commands != VK_NULL_HANDLE) buffers.at(info.commandBufferCount++) = commands;
  }
  const uint32_t batches = info.commandBufferCount > 0 ? 1 : 0;
  if (batches == 0 && fence == VK_NULL_HANDLE) return VK_SUCCESS;
  return device_->table().vkQueueSubmit(queue_->handle(), batches, &info, fence);
}

}  // namespace gpu_tracer
