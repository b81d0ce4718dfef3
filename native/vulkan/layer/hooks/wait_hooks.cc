// The commands in which a thread waits for the GPU or for the display. Each becomes a host span.

#include "vulkan/layer/hooks/timed_call.h"

namespace gpu_tracer::layer {
namespace {

// A thread that asks whether work has finished this many times, with no longer pause than this, is waiting.
constexpr uint32_t kMinPolls = 3;
constexpr uint64_t kMaxPauseNs = 200'000;

// The calling thread's latest run of polls.
struct Polling {
  uint64_t firstNs;
  uint64_t lastNs;
  uint32_t count;
};
thread_local Polling polling{};

// Passes on a call that returns at once. A loop of them becomes one span, which ends when the work has
// finished.
template <auto Command, typename... Args>
VkResult poll(VkDevice handle, Args... args) {
  LayerDevice& device = deviceOf(handle);
  const VkResult result = (device.next.*Command)(handle, args...);
  ProcessState& process = device.traced->process();
  if (!process.isCurrent() || !process.hostSpans().isWanted()) return result;
  const uint64_t nowNs = platform::hostNs();
  if (polling.count == 0 || nowNs - polling.lastNs > kMaxPauseNs)
    polling = {process.hostSpans().now(), nowNs, 0};
  polling.lastNs = nowNs;
  polling.count++;
  if (result == VK_NOT_READY || result == VK_TIMEOUT) return result;
  if (polling.count >= kMinPolls) {
    HostSpan span{0, Activity::kWait, polling.firstNs};
    publishSpan(device, kCommandName<Command>, span);
  }
  endPolling();
  return result;
}

template <auto Command>
VkResult VKAPI_CALL getFenceStatus(VkDevice handle, VkFence fence) {
  return poll<Command>(handle, fence);
}

template <auto Command>
VkResult VKAPI_CALL waitForFences(VkDevice handle, uint32_t count, const VkFence* fences, VkBool32 all,
                                  uint64_t timeoutNs) {
  return timeoutNs == 0 ? poll<Command>(handle, count, fences, all, timeoutNs)
                        : timeCall<Command>(Activity::kWait, handle, count, fences, all, timeoutNs);
}

template <auto Command>
VkResult VKAPI_CALL waitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo* info, uint64_t timeoutNs) {
  return timeoutNs == 0 ? poll<Command>(handle, info, timeoutNs)
                        : timeCall<Command>(Activity::kWait, handle, info, timeoutNs);
}

// Takes a queue or a device.
template <auto Command, typename Handle>
VkResult VKAPI_CALL waitIdle(Handle handle) {
  return timeCall<Command>(Activity::kWait, handle);
}

template <auto Command>
VkResult VKAPI_CALL acquire(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeoutNs,
                            VkSemaphore semaphore, VkFence fence, uint32_t* image) {
  deviceOf(handle).imageSemaphore = bitsOf(semaphore);
  return timeCall<Command>(Activity::kDisplay, handle, swapchain, timeoutNs, semaphore, fence, image);
}

template <auto Command>
VkResult VKAPI_CALL acquire2(VkDevice handle, const VkAcquireNextImageInfoKHR* info, uint32_t* image) {
  deviceOf(handle).imageSemaphore = bitsOf(info->semaphore);
  return timeCall<Command>(Activity::kDisplay, handle, info, image);
}

template <auto Command>
VkResult VKAPI_CALL waitForPresent(VkDevice handle, VkSwapchainKHR swapchain, uint64_t id,
                                   uint64_t timeoutNs) {
  return timeCall<Command>(Activity::kDisplay, handle, swapchain, id, timeoutNs);
}

}  // namespace

void endPolling() { polling.count = 0; }

PFN_vkVoidFunction findWaitHook(std::string_view name) {
  GPU_TRACER_WAIT_COMMANDS(GPU_TRACER_RETURN_HOOK)
  return nullptr;
}

}  // namespace gpu_tracer::layer
