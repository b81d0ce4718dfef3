// Submitting to queues, presenting, and waiting for them.
#include <chrono>

#include "batch_builder.h"
#include "entry.h"
#include "executor.h"

namespace sim {
namespace {

constexpr const char* kQueueShared = "a queue is used by two threads at once";

// Stays in a queue's call for a while, so that a second user is caught in the act.
void Dwell() {
  const int64_t dwell_us = Locked().settings.dwell_us;
  if (dwell_us != 0) std::this_thread::sleep_for(std::chrono::microseconds(dwell_us));
}

void Describe(const VkSubmitInfo& info, BatchBuilder& builder) {
  const auto* values = FindInChain<VkTimelineSemaphoreSubmitInfo>(
      info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const auto* protection =
      FindInChain<VkProtectedSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
  if (const auto* group =
          FindInChain<VkDeviceGroupSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO)) {
    Require(group->commandBufferCount == info.commandBufferCount,
            "00083: a device mask for each command buffer");
  }
  for (uint32_t i = 0; i < info.waitSemaphoreCount; ++i) {
    const bool has_value = values != nullptr && i < values->waitSemaphoreValueCount;
    builder.Wait(info.pWaitSemaphores[i], has_value ? values->pWaitSemaphoreValues[i] : 0);
  }
  for (uint32_t i = 0; i < info.commandBufferCount; ++i) {
    builder.AddPrimary(info.pCommandBuffers[i],
                       protection != nullptr && protection->protectedSubmit == VK_TRUE);
  }
  for (uint32_t i = 0; i < info.signalSemaphoreCount; ++i) {
    const bool has_value = values != nullptr && i < values->signalSemaphoreValueCount;
    builder.Signal(info.pSignalSemaphores[i], has_value ? values->pSignalSemaphoreValues[i] : 0);
  }
}

void Describe(const VkSubmitInfo2& info, BatchBuilder& builder) {
  for (uint32_t i = 0; i < info.waitSemaphoreInfoCount; ++i) {
    builder.Wait(info.pWaitSemaphoreInfos[i].semaphore, info.pWaitSemaphoreInfos[i].value);
  }
  for (uint32_t i = 0; i < info.commandBufferInfoCount; ++i) {
    builder.AddPrimary(info.pCommandBufferInfos[i].commandBuffer,
                       (info.flags & VK_SUBMIT_PROTECTED_BIT) != 0);
  }
  for (uint32_t i = 0; i < info.signalSemaphoreInfoCount; ++i) {
    builder.Signal(info.pSignalSemaphoreInfos[i].semaphore, info.pSignalSemaphoreInfos[i].value);
  }
}

template <typename Info>
VkResult QueueSubmit(VkQueue handle, uint32_t count, const Info* infos, VkFence fence_handle) {
  Queue& queue = From(handle);
  const ExclusiveUse use(queue.users, kQueueShared);
  Dwell();
  Locked state;
  if (state.settings.device_lost) return VK_ERROR_DEVICE_LOST;
  if (TakeFailure(state.settings.failing_submits)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  ++state.driver.counts["submits"];
  if (count == 0) queue.batches.push_back(BatchBuilder(queue, state.settings).Finish());
  for (uint32_t i = 0; i < count; ++i) {
    if (FindInChain<void>(infos[i].pNext, kFutureStructure) != nullptr)
      ++state.driver.counts["futureStructures"];
    BatchBuilder builder(queue, state.settings);
    Describe(infos[i], builder);
    queue.batches.push_back(builder.Finish());
  }
  if (fence_handle != VK_NULL_HANDLE) {
    if (const auto fence = queue.device->fences.Find(Id(fence_handle), "a submit names an unknown fence")) {
      Require(!fence->signalled && !fence->pending, "00063: a signalled or pending fence is submitted");
      fence->pending = true;
      queue.batches.back().fence = fence;
    }
  }
  if (!queue.thread.joinable()) queue.thread = std::thread(RunQueue, &queue);
  queue.device->changed.notify_all();
  return VK_SUCCESS;
}

VkResult QueueWaitIdle(VkQueue handle) {
  Queue& queue = From(handle);
  const ExclusiveUse use(queue.users, kQueueShared);
  Dwell();
  Locked state;
  queue.device->changed.wait(state.lock, [&] { return queue.batches.empty() || state.settings.device_lost; });
  return state.settings.device_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult DeviceWaitIdle(VkDevice device) {
  for (const auto& queue : From(device).queues) {
    const VkResult result = QueueWaitIdle(reinterpret_cast<VkQueue>(queue.get()));
    if (result != VK_SUCCESS) return result;
  }
  return VK_SUCCESS;
}

VkResult QueuePresent(VkQueue handle, const VkPresentInfoKHR* /*info*/) {
  const ExclusiveUse use(From(handle).users, kQueueShared);
  Dwell();
  ++Locked().driver.counts["presents"];
  return VK_SUCCESS;
}

void QueueLabel(VkQueue /*queue*/) { ++Locked().driver.counts["labelCommands"]; }

}  // namespace

void AddQueueCommands(Entries& entries) {
  entries.Add<QueueSubmit<VkSubmitInfo>>("vkQueueSubmit");
  entries.AddPromoted<QueueSubmit<VkSubmitInfo2>>("vkQueueSubmit2", VK_API_VERSION_1_3,
                                                  "VK_KHR_synchronization2");
  entries.Add<QueueWaitIdle>("vkQueueWaitIdle");
  entries.Add<DeviceWaitIdle>("vkDeviceWaitIdle");
  entries.AddExtension<QueuePresent>("vkQueuePresentKHR", "VK_KHR_swapchain");
  entries.Add<QueueLabel>("vkQueueBeginDebugUtilsLabelEXT");
  entries.Add<QueueLabel>("vkQueueEndDebugUtilsLabelEXT");
  entries.Add<QueueLabel>("vkQueueInsertDebugUtilsLabelEXT");
}

}  // namespace sim
