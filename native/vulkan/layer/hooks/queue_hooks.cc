// The commands of a queue, and of the fences that it signals.

#include <algorithm>
#include <type_traits>

#include "vulkan/layer/hooks/timed_call.h"
#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

// These two give VkSubmitInfo and VkSubmitInfo2 the same member names, for the templates below.

struct Batch1 {
  using Buffer = VkCommandBuffer;
  static constexpr VkStructureType kType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
  static constexpr auto kCount = &VkSubmitInfo::commandBufferCount;
  static constexpr auto kBuffers = &VkSubmitInfo::pCommandBuffers;

  static VkCommandBuffer handleOf(Buffer buffer) { return buffer; }
  static Buffer wrap(VkCommandBuffer handle) { return handle; }
  static bool isProtected(const VkSubmitInfo& batch) {
    const auto* info =
        findInChain<VkProtectedSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    return info != nullptr && info->protectedSubmit == VK_TRUE;
  }
  static bool waitsFor(const VkSubmitInfo& batch, uint64_t semaphore) {
    return std::any_of(batch.pWaitSemaphores, batch.pWaitSemaphores + batch.waitSemaphoreCount,
                       [&](VkSemaphore each) { return bitsOf(each) == semaphore; });
  }
};

struct Batch2 {
  using Buffer = VkCommandBufferSubmitInfo;
  static constexpr VkStructureType kType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2;
  static constexpr auto kCount = &VkSubmitInfo2::commandBufferInfoCount;
  static constexpr auto kBuffers = &VkSubmitInfo2::pCommandBufferInfos;

  static VkCommandBuffer handleOf(const Buffer& buffer) { return buffer.commandBuffer; }
  static Buffer wrap(VkCommandBuffer handle) {
    return {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, handle, 0};
  }
  static bool isProtected(const VkSubmitInfo2& batch) { return (batch.flags & VK_SUBMIT_PROTECTED_BIT) != 0; }
  static bool waitsFor(const VkSubmitInfo2& batch, uint64_t semaphore) {
    return std::any_of(
        batch.pWaitSemaphoreInfos, batch.pWaitSemaphoreInfos + batch.waitSemaphoreInfoCount,
        [&](const VkSemaphoreSubmitInfo& each) { return bitsOf(each.semaphore) == semaphore; });
  }
};

template <typename Info>
using Batch = std::conditional_t<std::is_same_v<Info, VkSubmitInfo>, Batch1, Batch2>;

// A plan for each batch that holds command buffers.
template <typename Info>
std::vector<BatchPlan> plan(LayerDevice& device, const Info* batches, uint32_t count) {
  using B = Batch<Info>;
  std::vector<BatchPlan> plans;
  for (const Info* batch = batches; batch != batches + count; batch++) {
    if (batch->*B::kCount == 0) continue;
    BatchPlan& each = plans.emplace_back();
    if (B::isProtected(*batch)) {
      each.cannotAddBuffers = DropReason::kProtected;
    } else if (findInChain<VkDeviceGroupSubmitInfo>(batch->pNext,
                                                    VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO)) {
      // That structure has a device mask for each command buffer, so no buffer can be added.
      each.cannotAddBuffers = DropReason::kPlacement;
    }
    bool suspended = false;
    std::vector<NamePart> nameParts;
    for (uint32_t i = 0; i < batch->*B::kCount; i++) {
      const CommandBuffer* buffer = commandBuffers.find(B::handleOf((batch->*B::kBuffers)[i]));
      if (buffer == nullptr) continue;
      suspended = buffer->leavesPassSuspended(suspended);
      nameParts.insert(nameParts.end(), buffer->nameParts().begin(), buffer->nameParts().end());
      if (auto recording = buffer->contents())
        each.buffers.push_back({std::move(recording), i, buffer->hasDeferredTimestamp() && !suspended});
    }
    each.renames = nameSplitZones(nameParts, device.shaders);
    const bool single = batch->*B::kCount == 1;
    each.enclosed = single && !each.buffers.empty() && each.buffers[0].recording->closing().timed();
    if (!single) device.enclosesBuffers.store(false, std::memory_order_relaxed);
  }
  return plans;
}

// The program's batches with the tracer's command buffers added. It points into itself and into the
// originals, so those must outlive it.
template <typename Info>
class BatchesWithOwnBuffers {
 public:
  BatchesWithOwnBuffers(const Info* batches, uint32_t count, const PendingSubmit& pending) {
    size_t buffers = 2;
    for (uint32_t i = 0; i < count; i++) buffers += 2 * batches[i].*B::kCount + 2;
    buffers_.reserve(buffers);
    batches_.reserve(count + 2);

    if (pending.resets) appendOwn(*pending.resets);
    auto submission = pending.submissions.begin();
    for (const Info* batch = batches; batch != batches + count; batch++) {
      if (batch->*B::kCount > 0) {
        appendAmended(*batch, *submission++);
      } else {
        batches_.push_back(*batch);
      }
    }
    if (pending.copy) appendOwn(pending.copy->commands);
  }

  uint32_t count() const { return static_cast<uint32_t>(batches_.size()); }
  const Info* data() const { return batches_.data(); }

 private:
  using B = Batch<Info>;

  // Adds a batch of the command buffers from `first` on.
  void append(Info batch, size_t first) {
    batch.*B::kCount = static_cast<uint32_t>(buffers_.size() - first);
    batch.*B::kBuffers = buffers_.data() + first;
    batches_.push_back(batch);
  }

  // The timestamp pair goes inside the batch, so that the batch's wait for semaphores is not timed.
  void appendAmended(const Info& batch, const Submission& submission) {
    const size_t first = buffers_.size();
    if (submission.timestampPair) buffers_.push_back(B::wrap(submission.timestampPair->before));
    auto inserted = submission.timestamps.begin();
    for (uint32_t i = 0; i < batch.*B::kCount; i++) {
      buffers_.push_back((batch.*B::kBuffers)[i]);
      if (inserted != submission.timestamps.end() && inserted->after == i)
        buffers_.push_back(B::wrap((inserted++)->buffer->commands));
    }
    if (submission.timestampPair) buffers_.push_back(B::wrap(submission.timestampPair->after));
    append(batch, first);
  }

  void appendOwn(VkCommandBuffer commands) {
    buffers_.push_back(B::wrap(commands));
    append(structure<Info>(B::kType), buffers_.size() - 1);
  }

  std::vector<typename B::Buffer> buffers_;
  std::vector<Info> batches_;
};

// Uses the program's fence as ours, if it has one. A second fence would need a second submit, which delays
// the program by 10 µs on an NVIDIA GPU.
std::shared_ptr<Fence> borrow(const LayerDevice& device, VkFence handle) {
  if (handle == VK_NULL_HANDLE || device.sharesFences) return nullptr;
  auto fence = std::make_shared<Fence>();
  fence->handle = handle;
  return fence;
}

void returnToProgram(LayerDevice& device, VkFence handle) {
  const std::shared_ptr<Fence>* fence = device.borrowedFences.find(handle);
  // In the child of a fork, the fence's lock may be held by a thread that no longer exists.
  if (fence == nullptr || !device.traced->process().isCurrent()) return;
  (*fence)->returnToProgram();
  device.borrowedFences.remove(handle);
}

template <auto Command>
VkResult VKAPI_CALL resetFences(VkDevice handle, uint32_t count, const VkFence* fences) {
  LayerDevice& device = deviceOf(handle);
  for (uint32_t i = 0; i < count; i++) returnToProgram(device, fences[i]);
  return (device.next.*Command)(handle, count, fences);
}

template <auto Command>
void VKAPI_CALL destroyFence(VkDevice handle, VkFence fence, const VkAllocationCallbacks* allocator) {
  LayerDevice& device = deviceOf(handle);
  returnToProgram(device, fence);
  (device.next.*Command)(handle, fence, allocator);
}

// The span of a submit tells the report which thread the GPU was waiting for.
template <typename Info>
void publishSubmit(LayerDevice& device, TimedCall& call, const Info* batches, uint32_t count) {
  endPolling();
  const uint64_t semaphore = device.imageSemaphore.load(std::memory_order_relaxed);
  const auto waitsForImage = [semaphore](const Info& batch) {
    return Batch<Info>::waitsFor(batch, semaphore);
  };
  if (semaphore != 0 && std::any_of(batches, batches + count, waitsForImage)) {
    device.imageSemaphore = 0;
    call.span.flagName = "waitsForDisplay";
    call.span.flag = true;
  }
  call.publish();
  device.memory.sampleIfDue(call.span.startNs);
}

// A CPU clock that is due is read here, outside the times that the hook counts as its own.
uint64_t timeInSubmit(const LayerDevice& device) {
  const uint64_t nowNs = startOfSpan(device);
  return nowNs != 0 ? nowNs : platform::hostNs();
}

template <auto Command, typename Info>
VkResult VKAPI_CALL submit(VkQueue handle, uint32_t count, const Info* batches, VkFence fence) {
  LayerQueue* queue = queues.find(handle);
  if (queue == nullptr) return (deviceOf(handle).next.*Command)(handle, count, batches, fence);
  LayerDevice& device = queue->device;
  const auto next = device.next.*Command;

  const std::lock_guard lock(queue->mutex);
  const uint64_t enteredNs = timeInSubmit(device);
  const std::vector<BatchPlan> plans = plan(device, batches, count);
  if (!device.traced->isTraced() && !plans.empty()) device.traced->process().noteUntracedSubmit();
  // Buffers that were recorded for a tracer still need their queries reset after it has gone.
  const auto holdsZones = [](const BatchPlan& each) { return !each.buffers.empty(); };
  if (device.traced->isTraced() ? plans.empty() : std::none_of(plans.begin(), plans.end(), holdsZones)) {
    return next(handle, count, batches, fence);
  }

  TimedCall call(device, kCommandName<Command>, Activity::kSubmit);
  const std::shared_ptr<Fence> borrowed = borrow(device, fence);
  std::unique_ptr<PendingSubmit> pending = queue->traced.prepare(plans, device.traced->detail(), borrowed);
  const BatchesWithOwnBuffers amended(batches, count, *pending);
  // If there are two fences, ours goes first, so that the zones are ready once the program has seen its own.
  const bool fenced = pending->fence != nullptr;
  const VkResult result =
      next(handle, amended.count(), amended.data(), fenced ? pending->fence->handle : fence);
  if (borrowed && result == VK_SUCCESS) device.borrowedFences.add(fence, borrowed);
  const bool owesFence = result == VK_SUCCESS && fenced && fence != VK_NULL_HANDLE && !borrowed;
  const VkResult fenceResult = owesFence ? next(handle, 0, nullptr, fence) : result;
  const uint64_t returnedNs = timeInSubmit(device);
  device.traced->process().addHostNs(pending->submitNs - enteredNs);
  queue->traced.commit(std::move(pending), result, fenced && result == VK_SUCCESS);
  if (call.isWanted() && result == VK_SUCCESS) publishSubmit(device, call, batches, count);
  device.traced->process().addHostNs(platform::hostNs() - returnedNs);

  // A driver may register an exit handler as late as its first submit.
  if (!device.hasSubmitted.exchange(true)) ProcessState::finishBeforeOtherExitHandlers();
  return fenceResult;
}

template <auto Command>
VkResult VKAPI_CALL present(VkQueue handle, const VkPresentInfoKHR* info) {
  LayerDevice& device = deviceOf(handle);
  if (device.traced->isTraced())
    device.traced->process().bus().markFrame(device.traced->origin(), FrameSource::kPresent);
  return timeCall<Command>(Activity::kDisplay, handle, info);
}

void addQueue(LayerDevice& device, VkQueue handle, uint32_t family, uint32_t index) {
  if (handle == VK_NULL_HANDLE || family >= device.traced->familyCount()) return;
  queues.add(handle, device, device.traced->addQueue(handle, family, index));
}

template <auto Command>
void VKAPI_CALL getQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
  LayerDevice& device = deviceOf(handle);
  (device.next.*Command)(handle, family, index, queue);
  addQueue(device, *queue, family, index);
}

template <auto Command>
void VKAPI_CALL getQueue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  LayerDevice& device = deviceOf(handle);
  (device.next.*Command)(handle, info, queue);
  addQueue(device, *queue, info->queueFamilyIndex, info->queueIndex);
}

template <auto Command>
void VKAPI_CALL beginLabel(VkQueue handle, const VkDebugUtilsLabelEXT* label) {
  if (LayerQueue* queue = queues.find(handle)) {
    const std::lock_guard lock(queue->mutex);
    const bool wanted = queue->device.traced->detail() >= Detail::kDispatch && label->pLabelName != nullptr;
    queue->labels.push_back(wanted);
    if (wanted) queue->traced.label(true, queue->device.names.internLabel(label->pLabelName));
  }
  const LayerDevice& device = deviceOf(handle);
  if (!device.hasRequestedLabels) (device.next.*Command)(handle, label);
}

template <auto Command>
void VKAPI_CALL endLabel(VkQueue handle) {
  if (LayerQueue* queue = queues.find(handle)) {
    const std::lock_guard lock(queue->mutex);
    if (!queue->labels.empty()) {
      if (queue->labels.back()) queue->traced.label(false, Names::kOther);
      queue->labels.pop_back();
    }
  }
  const LayerDevice& device = deviceOf(handle);
  if (!device.hasRequestedLabels) (device.next.*Command)(handle);
}

}  // namespace

PFN_vkVoidFunction findQueueHook(std::string_view name) {
  GPU_TRACER_QUEUE_COMMANDS(GPU_TRACER_RETURN_HOOK)
  return nullptr;
}

}  // namespace gpu_tracer::layer
