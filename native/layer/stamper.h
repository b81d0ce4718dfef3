#pragma once

#include <memory>

#include "layer/objects.h"

namespace gpu_tracer::layer {

// Decides where a command buffer's timestamps go: as few as will do, and none where Vulkan forbids one.
//
// Owned by a CommandBuffer, and used by the thread that records it.
class Stamper {
 public:
  Stamper(LayerDevice& device, VkCommandBuffer handle) : device_(device), handle_(handle) {}

  // Starts a new recording. `mayResume`: its first command may resume a render pass that another buffer
  // suspends.
  void start(DropReason barred, bool mayResume);
  // Asks for a timestamp at each end of the buffer, which costs the GPU a third of two more buffers around
  // it.
  void enclose();
  void finish();
  // Lets go of the recording, and so of its queries once no run needs them.
  void discard();
  Recording& recording() const { return *recording_; }
  const std::shared_ptr<Recording>& shared() const { return recording_; }

  // The moment at which everything recorded so far has finished. That is the last timestamp, if no work has
  // followed.
  Stamp now() {
    if (lastHolds_ && !(yielded_ && device_.hasUnknownWork.load(std::memory_order_relaxed))) return last_;
    return undecided_ ? defer() : write();
  }
  // Likewise for the beginning of a zone, which has no time if the recording holds too many.
  Stamp beginning() { return recording_->full() ? Stamp::untimed(DropReason::kLimit) : now(); }

  // Each of these comes before a command of the program's.
  void beforeCommand() {
    if (undecided_) decide(true);
  }
  void beforeResume();

  // And these after one.
  void afterWork() { lastHolds_ = false; }
  void afterBarrier() { barrierSinceLast_ = true; }
  // Automatic zones count a barrier towards the work that follows it. The program's own take just what they
  // enclose.
  void excludeBarriers() { lastHolds_ = lastHolds_ && !barrierSinceLast_; }
  // The program has its turn, in which it may look up and record work that the layer cannot see.
  void yield() { yielded_ = true; }

  // From here on each timestamp takes this many queries. With 0, none is allowed.
  void setViews(uint32_t views) {
    views_ = views;
    lastHolds_ = false;
  }

 private:
  Stamp write() {
    if (barred_ != DropReason::kNone) return Stamp::untimed(barred_);
    if (views_ == 0) return Stamp::untimed(DropReason::kPlacement);
    last_ = recording_->writeTimestamp(handle_, views_);
    lastHolds_ = last_.timed();
    barrierSinceLast_ = yielded_ = false;
    return last_;
  }
  Stamp defer();
  void decide(bool allowed);
  void resolveOpening(Stamp at);

  LayerDevice& device_;
  VkCommandBuffer handle_;
  std::shared_ptr<Recording> recording_;
  Stamp last_;
  uint32_t views_ = 1;
  DropReason barred_ = DropReason::kNone;
  bool lastHolds_ = false;
  bool barrierSinceLast_ = false;
  bool yielded_ = false;
  // No timestamp may precede a pass that resumes, so one at the very start is owed until the first command is
  // seen.
  bool undecided_ = false;
  bool owed_ = false;
  bool encloses_ = false;
};

}  // namespace gpu_tracer::layer
