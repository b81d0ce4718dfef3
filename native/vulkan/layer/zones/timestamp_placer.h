#pragma once

#include <memory>

#include "vulkan/device.h"

namespace gpu_tracer::layer {

// Decides where a command buffer's timestamps go: as few as will do, and none where Vulkan forbids one.
//
//   placer.start(usage, Place::kUnknown);
//   placer.beforeAction();
//   const Timestamp begin = placer.beginning();
//   ...record the program's command...
//   placer.afterWork();
//   const Timestamp end = placer.now();
//   placer.finish();
//
// A timestamp is recorded only where this buffer's own commands prove that it is allowed. Before its first
// action command they prove nothing, because the buffer may be submitted between the two parts of a suspended
// render pass. A timestamp that is wanted there is deferred. It is recorded just before the first action, or
// given up if that action resumes a pass. If the buffer ends first, the primary buffer that executes it, or
// the submit, records the timestamp after it.
//
// Owned by a CommandBuffer, and used by the thread that records it.
class TimestampPlacer {
 public:
  enum class Place : uint8_t {
    kUnknown,
    kOutsidePass,
    kInsidePass,
    // After a pass is suspended, in a subpass made of secondary buffers, or in per-tile execution.
    kForbidden,
  };

  // What a buffer starts with, leaving aside labels and commands that only set state.
  enum class FirstCommand : uint8_t { kNone, kAction, kResume, kUnknown };

  struct Usage {
    // Why the buffer may hold no timestamps at all, if it may not.
    DropReason untimedReason;
    bool simultaneous;
  };

  TimestampPlacer(Device& device, VkCommandBuffer handle, uint32_t family)
      : device_(device), handle_(handle), pools_(device.familyPools(family)) {}

  // Starts a new recording.
  void start(Usage usage, Place place);
  // Asks for a timestamp at each end of the buffer. That costs the GPU a third of what a TimestampPair around
  // it does.
  void enclose();
  void finish();
  // Releases the recording. Its queries are free once no execution needs them.
  void discard();

  Recording& recording() const { return *recording_; }
  const std::shared_ptr<Recording>& shared() const { return recording_; }
  FirstCommand firstCommand() const { return first_; }
  bool hasDeferredTimestamp() const { return deferred_; }

  // Returns a timestamp that follows everything recorded so far. It reuses the last one if no work has
  // followed that.
  Timestamp now() { return last_ == Last::kStale ? write() : lastTimestamp_; }
  // The same for the begin of a zone, which gets no timestamp if the recording already holds too many zones.
  Timestamp beginning() {
    if (recording_->full()) return Timestamp::untimed(DropReason::kLimit);
    if (recording_->simultaneous()) prepareQueries(2);
    return now();
  }
  // In place of a timestamp that a budget leaves out. If none could have gone here anyway, it says why.
  Timestamp notSampled() const {
    const bool possible = place_ == Place::kUnknown ? untimedReason_ == DropReason::kNone
                                                    : forbiddenReason_ == DropReason::kNone;
    return Timestamp::untimed(possible ? DropReason::kNotSampled : forbiddenReason_);
  }
  // Records the deferred timestamp of a secondary buffer that has just been executed.
  void timestampAfterSecondary();

  // Call one of these three before each of the program's commands that does more than set state.
  void beforeAction() {
    if (place_ == Place::kUnknown) learnPlace(FirstCommand::kAction, Place::kOutsidePass);
  }
  void beforeResume() {
    if (place_ == Place::kUnknown) learnPlace(FirstCommand::kResume, Place::kForbidden);
  }
  // An unknown command may be work, so a deferred timestamp cannot go after it. It may be legal in a
  // suspended pass, so the timestamp cannot go before it either.
  void beforeUnknownCommand() {
    if (place_ == Place::kUnknown) learnPlace(FirstCommand::kUnknown, Place::kUnknown);
  }
  // A simultaneous-use buffer resets its own queries, which Vulkan allows only outside a render pass.
  void prepareQueries(uint32_t count);

  // Call one of these three after each such command.
  void afterWork() { last_ = Last::kStale; }
  void afterBarrier() {
    if (last_ == Last::kCurrent) last_ = Last::kBeforeBarrier;
  }
  // Inside a pass, each timestamp takes a query for each of the `views`.
  void moveTo(Place place, uint32_t views = 1);

  // Makes the next timestamp a new one if a barrier has come since the last. The layer's zones count a
  // barrier towards the work that follows it, but the program's own zones hold only what they enclose.
  void excludeBarriers() {
    if (last_ == Last::kBeforeBarrier) last_ = Last::kStale;
  }

 private:
  // What has been recorded since the last timestamp: nothing, only barriers, or work.
  enum class Last : uint8_t { kCurrent, kBeforeBarrier, kStale };

  Timestamp write() {
    if (forbiddenReason_ != DropReason::kNone) return withoutTimestamp();
    if (recording_->simultaneous()) prepareQueries(1);
    lastTimestamp_ = recording_->writeTimestamp(handle_, views_);
    last_ = lastTimestamp_.timed() ? Last::kCurrent : Last::kStale;
    return lastTimestamp_;
  }
  Timestamp withoutTimestamp();
  // Why no timestamp may go at the present place; kNone if one may.
  DropReason findForbiddenReason() const;
  void learnPlace(FirstCommand command, Place place);
  // Gives the events that have a deferred timestamp this one, or the reason why they get none.
  void resolve(Timestamp at);

  Device& device_;
  VkCommandBuffer handle_;
  const std::shared_ptr<QueryPools>& pools_;
  std::shared_ptr<Recording> recording_;
  // A buffer usually gets about as much as it had before.
  Recording::Size lastSize_;
  Timestamp lastTimestamp_;
  uint32_t views_ = 1;
  DropReason untimedReason_ = DropReason::kNone;
  DropReason forbiddenReason_ = DropReason::kNone;
  Place place_ = Place::kUnknown;
  FirstCommand first_ = FirstCommand::kNone;
  Last last_ = Last::kStale;
  bool deferred_ = false;
  bool encloses_ = false;
};

}  // namespace gpu_tracer::layer
