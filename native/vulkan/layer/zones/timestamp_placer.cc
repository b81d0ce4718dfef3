#include "vulkan/layer/zones/timestamp_placer.h"

#include <utility>

namespace gpu_tracer::layer {

void TimestampPlacer::start(Usage usage, Place place) {
  renew(recording_, pools_, device_.maxPendingZones());
  recording_->reserveRoom(lastSize_);
  if (usage.simultaneous) recording_->allowSimultaneousUse();
  untimedReason_ = usage.untimedReason;
  first_ = place == Place::kUnknown ? FirstCommand::kNone : FirstCommand::kAction;
  deferred_ = encloses_ = false;
  moveTo(place);
}

void TimestampPlacer::enclose() {
  encloses_ = untimedReason_ == DropReason::kNone;
  if (encloses_ && place_ != Place::kUnknown) resolve(write());
}

void TimestampPlacer::finish() {
  lastSize_ = recording_->size();
  // For the closing timestamp.
  lastSize_.events++;
  if (!encloses_ || place_ != Place::kOutsidePass) return;
  excludeBarriers();
  recording_->enclose(now());
}

void TimestampPlacer::discard() {
  if (recording_.use_count() == 1) {
    recording_->clear(0);
  } else {
    recording_ = nullptr;
  }
}

void TimestampPlacer::timestampAfterSecondary() {
  excludeBarriers();
  const Timestamp at = now();
  if (!deferred_) recording_->resolve(at);
}

void TimestampPlacer::prepareQueries(uint32_t count) {
  const bool mayReset =
      recording_->simultaneous() && place_ == Place::kOutsidePass && untimedReason_ == DropReason::kNone;
  // The time of the reset must not count towards the next zone.
  if (mayReset && recording_->resetAhead(handle_, count)) last_ = Last::kStale;
}

void TimestampPlacer::moveTo(Place place, uint32_t views) {
  place_ = place;
  views_ = views;
  forbiddenReason_ = findForbiddenReason();
  last_ = Last::kStale;
}

DropReason TimestampPlacer::findForbiddenReason() const {
  if (untimedReason_ != DropReason::kNone) return untimedReason_;
  if (place_ == Place::kOutsidePass) return DropReason::kNone;
  if (place_ != Place::kInsidePass) return DropReason::kPlacement;
  return device_.traits().drawsInTiles ? DropReason::kTiled : DropReason::kNone;
}

Timestamp TimestampPlacer::withoutTimestamp() {
  if (place_ != Place::kUnknown || untimedReason_ != DropReason::kNone)
    return Timestamp::untimed(forbiddenReason_);
  deferred_ = true;
  return {Timestamp::kNext};
}

void TimestampPlacer::learnPlace(FirstCommand command, Place place) {
  if (first_ == FirstCommand::kNone) first_ = command;
  moveTo(place);
  if (!std::exchange(deferred_, false) && !encloses_) return;
  resolve(place == Place::kOutsidePass ? write() : Timestamp::untimed(DropReason::kPlacement));
}

void TimestampPlacer::resolve(Timestamp at) {
  recording_->resolve(at);
  encloses_ = encloses_ && at.timed();
}

}  // namespace gpu_tracer::layer
