#pragma once

#include "vulkan/recording.h"

namespace gpu_tracer::layer {

// Finds dispatches and copies that have no barrier between them. They might have run at the same time, had
// the timestamps not kept them apart. So they have no net time, and timing them may cost more than the
// timestamps themselves do. It does not look past the end of a buffer, a secondary buffer or a render pass.
//
// Owned by a CommandBuffer, and used by the thread that records it.
class OverlapFinder {
 public:
  // `barrierZone` is the event that begins the barrier zone around the work. A label ends such a zone too, so
  // work that overlaps may lie in several.
  void addWork(Recording& recording, size_t barrierZone) {
    if (++count_ == 1) {
      firstZone_ = barrierZone;
      firstQuery_ = recording.queries();
      return;
    }
    recording.markOverlapping(firstZone_);
    recording.markOverlapping(barrierZone);
  }

  // Later work cannot overlap the work so far.
  void separate(Recording& recording) {
    // The query before `firstQuery_` began the first piece of work.
    if (count_ > 1 && firstQuery_ > 0 && recording.sampling().chosen)
      recording.addOverlap({firstQuery_ - 1, recording.queries() - 1});
    count_ = 0;
  }
  void clear() { count_ = 0; }

 private:
  uint32_t count_ = 0;
  uint32_t firstQuery_ = 0;
  size_t firstZone_ = 0;
};

}  // namespace gpu_tracer::layer
