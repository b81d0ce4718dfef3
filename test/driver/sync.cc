// Fences and semaphores.
#include <chrono>

#include "entry.h"

namespace sim {
namespace {

constexpr const char* kNoFence = "an unknown or destroyed fence";
constexpr const char* kNoSemaphore = "an unknown or destroyed semaphore";

template <typename Predicate>
VkResult Wait(Locked& state, Device& device, uint64_t timeout_ns, Predicate done) {
  constexpr uint64_t kLongestNs = uint64_t{1} << 56;
  const auto over = [&] { return state.settings.device_lost || done(); };
  const bool in_time =
      over() ||
      (timeout_ns != 0 &&
       device.changed.wait_for(state.lock, std::chrono::nanoseconds(std::min(timeout_ns, kLongestNs)), over));
  if (state.settings.device_lost) return VK_ERROR_DEVICE_LOST;
  return in_time ? VK_SUCCESS : VK_TIMEOUT;
}

VkResult CreateFence(VkDevice device, const VkFenceCreateInfo* info,
                     const VkAllocationCallbacks* /*allocator*/, VkFence* out) {
  Locked state;
  if (TakeFailure(state.settings.failing_fences)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  *out = state.driver.NewHandle<VkFence>();
  From(device).fences.Add(Id(*out),
                          std::make_shared<Fence>(Fence{(info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0}));
  return VK_SUCCESS;
}

void DestroyFence(VkDevice device, VkFence handle, const VkAllocationCallbacks* /*allocator*/) {
  if (handle == VK_NULL_HANDLE) return;
  const Locked state;
  if (const auto fence = From(device).fences.Find(Id(handle), kNoFence)) {
    Require(!fence->pending || state.settings.device_lost, "01120: a pending fence is destroyed");
    Require(fence->waiters == 0, "a fence is destroyed while another thread waits for it");
    From(device).fences.Remove(Id(handle));
  }
}

VkResult ResetFences(VkDevice device, uint32_t count, const VkFence* handles) {
  const Locked state;
  for (uint32_t i = 0; i < count; ++i) {
    if (const auto fence = From(device).fences.Find(Id(handles[i]), kNoFence)) {
      Require(!fence->pending || state.settings.device_lost, "01123: a pending fence is reset");
      Require(fence->waiters == 0, "a fence is reset while another thread waits for it");
      fence->signalled = false;
    }
  }
  return VK_SUCCESS;
}

VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* handles, VkBool32 all,
                       uint64_t timeout_ns) {
  Locked state;
  std::vector<std::shared_ptr<Fence>> fences;
  for (uint32_t i = 0; i < count; ++i) {
    fences.push_back(From(device).fences.Find(Id(handles[i]), kNoFence));
    if (!fences.back()) return VK_ERROR_UNKNOWN;
  }
  for (const auto& fence : fences) ++fence->waiters;
  const VkResult result = Wait(state, From(device), timeout_ns, [&] {
    const auto signalled =
        std::count_if(fences.begin(), fences.end(), [](const auto& fence) { return fence->signalled; });
    return signalled >= (all == VK_TRUE ? count : 1);
  });
  for (const auto& fence : fences) --fence->waiters;
  return result;
}

VkResult GetFenceStatus(VkDevice device, VkFence handle) {
  const VkResult result = WaitForFences(device, 1, &handle, VK_TRUE, 0);
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

// A sync file takes over the fence's signal, pending or not, and leaves the fence as if it had been reset.
// There is no file here: -1 stands for one that has signalled.
VkResult GetFenceFd(VkDevice device, const VkFenceGetFdInfoKHR* info, int* out) {
  const Locked state;
  const auto fence = From(device).fences.Find(Id(info->fence), kNoFence);
  if (!fence) return VK_ERROR_UNKNOWN;
  Require(info->handleType == VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT,
          "a fence is exported, but not as a sync file");
  Require(fence->signalled || fence->pending, "01454: a fence is exported that nothing will signal");
  From(device).fences.Remove(Id(info->fence));
  From(device).fences.Add(Id(info->fence), std::make_shared<Fence>());
  *out = -1;
  return VK_SUCCESS;
}

VkResult NewSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info,
                      const VkAllocationCallbacks* /*allocator*/, VkSemaphore* out) {
  Locked state;
  auto semaphore = std::make_shared<Semaphore>();
  if (const auto* type =
          FindInChain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO)) {
    *semaphore = {type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE, type->initialValue};
  }
  *out = state.driver.NewHandle<VkSemaphore>();
  From(device).semaphores.Add(Id(*out), semaphore);
  return VK_SUCCESS;
}

void DestroySemaphore(VkDevice device, VkSemaphore handle, const VkAllocationCallbacks* /*allocator*/) {
  const Locked state;
  From(device).semaphores.Remove(Id(handle));
}

VkResult SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  const Locked state;
  if (const auto semaphore = From(device).semaphores.Find(Id(info->semaphore), kNoSemaphore)) {
    semaphore->value = info->value;
    semaphore->signalled_ns = HostNowNs();
  }
  From(device).changed.notify_all();
  return VK_SUCCESS;
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout_ns) {
  Locked state;
  return Wait(state, From(device), timeout_ns, [&] {
    uint32_t reached = 0;
    for (uint32_t i = 0; i < info->semaphoreCount; ++i) {
      const auto semaphore = From(device).semaphores.Find(Id(info->pSemaphores[i]), kNoSemaphore);
      if (!semaphore || semaphore->value >= info->pValues[i]) ++reached;
    }
    return reached >= ((info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) != 0 ? 1 : info->semaphoreCount);
  });
}

}  // namespace

void AddSyncCommands(Entries& entries) {
  entries.Add<CreateFence>("vkCreateFence");
  entries.Add<DestroyFence>("vkDestroyFence");
  entries.Add<ResetFences>("vkResetFences");
  entries.Add<WaitForFences>("vkWaitForFences");
  entries.Add<GetFenceStatus>("vkGetFenceStatus");
  entries.AddExtension<GetFenceFd>("vkGetFenceFdKHR", "VK_KHR_external_fence_fd");
  entries.Add<NewSemaphore>("vkCreateSemaphore");
  entries.Add<DestroySemaphore>("vkDestroySemaphore");
  entries.AddPromoted<SignalSemaphore>("vkSignalSemaphore", VK_API_VERSION_1_2, "VK_KHR_timeline_semaphore");
  entries.AddPromoted<WaitSemaphores>("vkWaitSemaphores", VK_API_VERSION_1_2, "VK_KHR_timeline_semaphore");
}

}  // namespace sim
