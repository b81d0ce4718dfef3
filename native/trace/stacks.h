#pragma once

#include <atomic>
#include <mutex>

#include "trace/names.h"

namespace gpu_tracer {

// Numbers the frames of the program's call stacks. A stack is known by its innermost frame, and each frame
// names its caller. The caller of add() remembers the ids, and so adds each frame only once.
//
// Owned by the ProcessState. Any thread.
class Stacks {
 public:
  explicit Stacks(RecordBus& bus) : bus_(bus) {}

  // `caller` is 0 for the outermost frame. Returns 0, with a warning, once there are too many frames.
  uint32_t add(uint32_t caller, const SourceLocation& place, uint32_t column);
  bool has(uint64_t id) const { return id <= count_; }

 private:
  static constexpr uint32_t kMaxFrames = 1 << 18;

  RecordBus& bus_;
  std::mutex mutex_;
  std::atomic<uint32_t> count_{0};
  bool warned_ = false;
};

}  // namespace gpu_tracer
