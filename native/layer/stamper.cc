#include "layer/stamper.h"

#include <utility>

namespace gpu_tracer::layer {

void Stamper::start(DropReason barred, bool mayResume) {
  renew(recording_, device_.core->pools(), device_.core->maxPendingZones());
  barred_ = barred;
  undecided_ = mayResume && barred == DropReason::kNone;
  owed_ = encloses_ = false;
  setViews(1);
}

void Stamper::enclose() {
  encloses_ = barred_ == DropReason::kNone;
  if (encloses_ && !undecided_) resolveOpening(write());
}

void Stamper::finish() {
  // A buffer with no commands could be submitted between the two parts of a suspended pass.
  if (undecided_) {
    encloses_ = false;
    decide(!device_.suspendsPasses);
  }
  if (!encloses_) return;
  excludeBarriers();
  recording_->enclose(now());
}

void Stamper::discard() {
  if (recording_.use_count() == 1) {
    recording_->clear(0);
  } else {
    recording_ = nullptr;
  }
}

void Stamper::beforeResume() {
  if (undecided_) decide(false);
}

Stamp Stamper::defer() {
  // The next command may be one that the layer does not see, and the timestamp would then come too late.
  if (device_.hasUnknownWork) {
    if (device_.suspendsPasses) return Stamp::untimed(DropReason::kPlacement);
    decide(true);
    return write();
  }
  owed_ = true;
  return {Stamp::kNext};
}

void Stamper::decide(bool allowed) {
  undecided_ = false;
  if (!std::exchange(owed_, false) && !encloses_) return;
  // If the program has looked up unknown work since the timestamp was owed, some may have been recorded
  // already.
  resolveOpening(allowed && !device_.hasUnknownWork ? write() : Stamp::untimed(DropReason::kPlacement));
}

void Stamper::resolveOpening(Stamp at) {
  recording_->resolve(at);
  yield();
  encloses_ = encloses_ && at.timed();
}

}  // namespace gpu_tracer::layer
