#pragma once

#include "driver.h"

namespace sim {

// Turns one submit info into a Batch, checking what Vulkan asks at submit time. Lives on the submitting
// thread's stack, under Driver::mutex.
class BatchBuilder {
 public:
  BatchBuilder(const Queue& queue, const Settings& settings)
      : queue_(queue), work_scale_(settings.work_scale), least_work_ns_(settings.least_work_ns) {}

  // `value` counts only for a timeline semaphore.
  void Wait(VkSemaphore handle, uint64_t value) { AddSemaphore(batch_.waits, handle, value); }
  void Signal(VkSemaphore handle, uint64_t value) { AddSemaphore(batch_.signals, handle, value); }
  void AddPrimary(VkCommandBuffer handle, bool is_protected);
  Batch Finish();

 private:
  void AddSemaphore(Batch::SemaphoreValues& list, VkSemaphore handle, uint64_t value) const;
  const CommandBuffer* Claim(uint64_t handle, bool secondary);
  void AddCommands(const CommandBuffer& buffer);
  void AddCommand(Command command);
  QueryPool* FindPool(uint64_t handle);

  const Queue& queue_;
  int64_t work_scale_;
  int64_t least_work_ns_;
  Batch batch_;
  bool suspended_ = false;
  uint64_t last_pool_handle_ = 0;
};

}  // namespace sim
