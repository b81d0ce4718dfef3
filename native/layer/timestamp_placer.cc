#include "layer/timestamp_placer.h"

#include <utility>

namespace gpu_tracer::layer {

void TimestampPlacer::start(Usage usage, Place place) {
  renew(recording_, device_.pools(), device_.maxPendingZones());
  if (usage.simultaneous) recording_->allowSimultaneousUse();
  barred_ = usage.barred;
  first_ = place == Place::kUnknown ? FirstCommand::kNone : FirstCommand::kAction;
  owed_ = encloses_ = false;
  moveTo(place);
}

void TimestampPlacer::enclose() {
  encloses_ = barred_ == DropReason::kNone;
  if (encloses_ && place_ != Place::kUnknown) resolve(write());
}

void TimestampPlacer::finish() {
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

void TimestampPlacer::payForSecondary() {
  excludeBarriers();
  const Stamp at = now();
  if (!owed_) recording_->resolve(at);
}

void TimestampPlacer::prepareQueries(uint32_t count) {
  const bool mayReset =
      recording_->simultaneous() && place_ == Place::kOutsidePass && barred_ == DropReason::kNone;
  // The time of the reset must not count towards the next zone.
  if (mayReset && recording_->resetAhead(handle_, count)) last_ = Last::kStale;
}

void TimestampPlacer::moveTo(Place place, uint32_t views) {
  place_ = place;
  views_ = views;
  objection_ = findObjection();
  last_ = Last::kStale;
}

DropReason TimestampPlacer::findObjection() const {
  if (barred_ != DropReason::kNone) return barred_;
  if (place_ == Place::kOutsidePass) return DropReason::kNone;
  if (place_ != Place::kInsidePass) return DropReason::kPlacement;
  return device_.traits().drawsInTiles ? DropReason::kTiled : DropReason::kNone;
}

Stamp TimestampPlacer::withoutTimestamp() {
  if (place_ != Place::kUnknown || barred_ != DropReason::kNone) return Stamp::untimed(objection_);
  owed_ = true;
  return {Stamp::kNext};
}

void TimestampPlacer::learnPlace(FirstCommand command, Place place) {
  if (first_ == FirstCommand::kNone) first_ = command;
  moveTo(place);
  if (!std::exchange(owed_, false) && !encloses_) return;
  resolve(place == Place::kOutsidePass ? write() : Stamp::untimed(DropReason::kPlacement));
}

void TimestampPlacer::resolve(Stamp at) {
  recording_->resolve(at);
  encloses_ = encloses_ && at.timed();
}

}  // namespace gpu_tracer::layer
