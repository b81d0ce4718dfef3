#include "layer/stamper.h"

#include <utility>

namespace gpu_tracer::layer {

void Stamper::start(DropReason barred, bool mayResume) {
  renew(recording_, device_.core->pools(), device_.core->maxPendingZones());
  barred_ = barred;
  undecided_ = mayResume && barred == DropReason::kNone;
  owed_ = false;
  setViews(1);
}

void Stamper::finish() {
  // A buffer with no commands could be submitted between the two parts of a suspended pass.
  if (undecided_) decide(!device_.suspendsPasses);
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
  if (!std::exchange(owed_, false)) return;
  // If the program has looked up unknown work since the timestamp was owed, some may have been recorded
  // already.
  recording_->resolve(allowed && !device_.hasUnknownWork ? write() : Stamp::untimed(DropReason::kPlacement));
}

}  // namespace gpu_tracer::layer
