#include "vulkan/submit_resources.h"

#include <array>
#include <utility>

namespace gpu_tracer {

SubmitResources::SubmitResources(std::shared_ptr<QueryPools> pools, uint32_t family)
    : pools_(std::move(pools)), vk_(pools_->table()), family_(family) {}

template <typename T, typename Make>
std::shared_ptr<T> SubmitResources::take(FreeList<T>& list, Make make) {
  T* item = nullptr;
  if (const std::lock_guard lock(mutex_); !list.free.empty()) {
    item = list.free.back();
    list.free.pop_back();
  }
  if (item == nullptr) {
    auto made = std::make_unique<T>();
    if (!make(*made)) return nullptr;
    item = list.all.emplace_back(std::move(made)).get();
  }
  return {item, [this, &list](T* returned) {
            const std::lock_guard lock(mutex_);
            list.free.push_back(returned);
          }};
}

template <typename Body>
bool SubmitResources::record(VkCommandBuffer commands, Body body) {
  const auto info = structure<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  if (vk_.vkBeginCommandBuffer(commands, &info) != VK_SUCCESS) return false;
  body();
  return vk_.vkEndCommandBuffer(commands) == VK_SUCCESS;
}

std::shared_ptr<const Fence> SubmitResources::takeFence() {
  auto fence = take(fences_, [this](Fence& made) {
    const auto info = structure<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
    return vk_.vkCreateFence(vk_.device, &info, nullptr, &made.handle) == VK_SUCCESS;
  });
  if (fence && vk_.vkResetFences(vk_.device, 1, &fence->handle) != VK_SUCCESS) return nullptr;
  return fence;
}

std::shared_ptr<const TimestampPair> SubmitResources::takeTimestampPair() {
  return take(timestampPairs_, [this](TimestampPair& made) {
    made.recording = std::make_shared<Recording>(pools_, 0);
    // Get the queries first. They are more likely to fail, and a command buffer that is allocated in vain is
    // never freed.
    if (!made.recording->reserve()) return false;
    for (VkCommandBuffer* commands : {&made.before, &made.after}) {
      if (!allocate(*commands) || !record(*commands, [&] { made.recording->writeTimestamp(*commands); }))
        return false;
    }
    return true;
  });
}

std::shared_ptr<const SingleTimestamp> SubmitResources::takeTimestamp() {
  return take(timestamps_, [this](SingleTimestamp& made) {
    made.recording = std::make_shared<Recording>(pools_, 0);
    return made.recording->reserve() && allocate(made.commands) && record(made.commands, [&] {
             made.recording->resolve(made.recording->writeTimestamp(made.commands));
           });
  });
}

std::shared_ptr<const VkCommandBuffer> SubmitResources::takeResets(const std::vector<QueryRange>& ranges) {
  auto commands = take(resets_, [this](VkCommandBuffer& made) { return allocate(made); });
  const auto resetAll = [&] {
    for (const QueryRange& range : ranges)
      vk_.vkCmdResetQueryPool(*commands, range.pool, range.first, range.count);
  };
  return commands && record(*commands, resetAll) ? commands : nullptr;
}

std::shared_ptr<const ResultCopy> SubmitResources::takeResultCopy(const std::vector<QueryRange>& ranges,
                                                                  bool allWritten) {
  auto copy = take(copies_, [this](ResultCopy& made) { return allocate(made.commands); });
  const auto copyAll = [&] { copy->buffer.recordCopy(vk_, copy->commands, ranges, allWritten); };
  return copy && copy->buffer.reserve(vk_, resultMemory_, ranges) && record(copy->commands, copyAll)
             ? copy
             : nullptr;
}

void SubmitResources::preallocateResets() {
  std::array<std::shared_ptr<const VkCommandBuffer>, 4> stock;
  for (auto& commands : stock) commands = takeResets({});
}

void SubmitResources::preallocateResultCopy() { takeResultCopy({}, false); }

void SubmitResources::destroy() {
  resultMemory_.destroy(vk_);
  for (const auto& fence : fences_.all) vk_.vkDestroyFence(vk_.device, fence->handle, nullptr);
  if (commandPool_ != VK_NULL_HANDLE) vk_.vkDestroyCommandPool(vk_.device, commandPool_, nullptr);
}

bool SubmitResources::allocate(VkCommandBuffer& commands) {
  if (commandPool_ == VK_NULL_HANDLE) {
    auto info = structure<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    info.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    info.queueFamilyIndex = family_;
    VkCommandPool pool = VK_NULL_HANDLE;
    if (vk_.vkCreateCommandPool(vk_.device, &info, nullptr, &pool) != VK_SUCCESS) return false;
    commandPool_ = pool;
  }
  auto info = structure<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  info.commandPool = commandPool_;
  info.commandBufferCount = 1;
  return vk_.vkAllocateCommandBuffers(vk_.device, &info, &commands) == VK_SUCCESS &&
         (vk_.setLoaderData == nullptr || vk_.setLoaderData(vk_.device, commands) == VK_SUCCESS);
}

}  // namespace gpu_tracer
