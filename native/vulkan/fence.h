#pragma once

#include <mutex>

#include "util/shared_mutex.h"
#include "vulkan/device_table.h"

namespace gpu_tracer {

// The fence of a submit. It is the tracer's own, or it is borrowed from the program, which saves a second
// submit.
//
// Shared by the PendingSubmit and by whoever waits for it. Any thread.
class Fence {
 public:
  // Returns VK_SUCCESS, VK_TIMEOUT or an error. With a timeout of 0 it does not wait.
  VkResult wait(const DeviceTable& vk, uint64_t timeoutNs) const {
    const std::shared_lock lock(mutex_);
    if (returned_) return VK_SUCCESS;
    if (timeoutNs > 0) return vk.vkWaitForFences(vk.device, 1, &handle, VK_TRUE, timeoutNs);
    const VkResult status = vk.vkGetFenceStatus(vk.device, handle);
    return status == VK_NOT_READY ? VK_TIMEOUT : status;
  }

  // The program is about to reset or destroy it. Vulkan allows that only once the work has finished, so any
  // wait for it is about to return, and none is needed again.
  void returnToProgram() {
    const std::lock_guard lock(mutex_);
    returned_ = true;
  }

  // Set before it is shared.
  VkFence handle = VK_NULL_HANDLE;

 private:
  mutable SharedMutex mutex_;
  bool returned_ = false;
};

}  // namespace gpu_tracer
