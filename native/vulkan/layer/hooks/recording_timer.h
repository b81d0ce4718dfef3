#pragma once

#include "vulkan/layer/objects.h"

namespace gpu_tracer::layer {

// Makes host spans of the time in which a thread records a command buffer. That is not all the time from its
// begin to its end, because a library may keep a buffer open while the program does other things. So a span
// ends where the commands stop coming.
//
//   timer.begin();      ...vkBeginCommandBuffer...  timer.extend();
//   timer.countCommand();                           // for each dispatch, draw, copy or barrier
//   timer.readClock();  ...vkEndCommandBuffer...    timer.end();
//
// Owned by a CommandBuffer, and used by the thread that records it.
class RecordingTimer {
 public:
  explicit RecordingTimer(LayerDevice& device) : device_(device) {}

  void begin();
  void countCommand() {
    if (--countdown_ == 0) readClock();
  }
  // Ends the span if the commands had stopped before now.
  void readClock();
  // The time since the last reading was spent in the driver, so it belongs to the span however long it was.
  void extend() {
    if (startNs_ != 0) lastNs_ = platform::hostNs();
  }
  void end();

 private:
  void startSpan(uint64_t nowNs);
  void publish();

  LayerDevice& device_;
  // 0 if no span is wanted.
  uint64_t startNs_ = 0;
  uint64_t lastNs_ = 0;
  // How many readings the span has had, how many commands lie between the last and the next, and how many of
  // those have yet to come.
  uint32_t readings_ = 0;
  uint32_t stride_ = 0;
  uint32_t countdown_ = 0;
};

}  // namespace gpu_tracer::layer
