#pragma once

#include <string>

#include "gpu.h"

namespace client {

// Records and runs rounds of work under one kernel name. Each dispatch lasts as many nanoseconds as its first
// group count says, so a trace can be checked against itself. Owned and called by one thread; `gpu` outlives
// it.
class Recorder {
 public:
  // How many dispatches one round runs.
  static constexpr int kDispatches = 20;

  Recorder(Gpu& gpu, const std::string& kernel);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Records a primary and a secondary buffer, runs them once on each queue, abandons a third, and then gives
  // the buffers back in one of three ways.
  void Round();

 private:
  void Dispatch(VkCommandBuffer buffer, int count);

  Gpu& gpu_;
  VkPipeline pipeline_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  uint32_t rounds_ = 0;
  uint32_t dispatches_ = 0;
};

}  // namespace client
