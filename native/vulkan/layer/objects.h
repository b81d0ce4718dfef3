// The layer's state for the program's Vulkan objects. Each lives in a HandleMap from its creation to its
// destruction.

#pragma once

#include <atomic>
#include <bitset>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "session/process_state.h"
#include "util/handle_map.h"
#include "vulkan/device.h"
#include "vulkan/layer/device/device_memory.h"
#include "vulkan/layer/hooks/commands.h"
#include "vulkan/layer/hooks/unknown_commands.h"
#include "vulkan/layer/kernels/pipeline_statistics.h"
#include "vulkan/layer/kernels/shader_names.h"

namespace gpu_tracer::layer {

class CommandBuffer;
struct LayerDevice;

// Only `devices` changes after it is made, under handleMapMutex().
struct LayerInstance {
  VkInstance handle;
  uint32_t apiVersion;
  // It has vkGetPhysicalDeviceProperties2, which the device extensions that the tracer enables depend on.
  bool hasProperties2;
  // Its library labels its work only because `gpu-tracer run` has asked it to.
  bool hasRequestedLabels;
  PFN_vkGetInstanceProcAddr getProcAddr;
  // Looked up at creation: a loader may not answer during destruction.
  PFN_vkDestroyInstance destroy;
  // Its traced devices.
  std::vector<std::weak_ptr<Device>> devices;
};

// One thread at a time, as Vulkan demands of the pool.
struct CommandPool {
  CommandPool(const LayerDevice& device, const VkCommandPoolCreateInfo& info);
  CommandPool(const CommandPool&) = delete;
  CommandPool& operator=(const CommandPool&) = delete;
  // Removes its buffers from `commandBuffers`.
  ~CommandPool();

  // Why its buffers may hold no timestamps, or kNone if they may. The second is for its simultaneous-use
  // buffers.
  DropReason untimedReason = DropReason::kNone;
  DropReason untimedReasonIfSimultaneous = DropReason::kNone;
  const uint32_t family;
  bool graphics;
  std::unordered_set<VkCommandBuffer> buffers;
};

// The number of views in each subpass of a render pass.
using SubpassViews = std::vector<uint8_t>;

inline uint8_t countViews(uint32_t viewMask) {
  return viewMask == 0 ? 1 : static_cast<uint8_t>(std::bitset<32>(viewMask).count());
}

// A zone name that is published only if it is used. Any thread.
class LazyName {
 public:
  NameId get(Names& names, const char* text) {
    NameId name = name_.load(std::memory_order_relaxed);
    if (name == Names::kOther) name_.store(name = names.intern(text), std::memory_order_relaxed);
    return name;
  }

 private:
  std::atomic<NameId> name_{Names::kOther};
};

// Ray-tracing pipelines that a deferred operation is still making. Their handles are valid when it completes.
struct DeferredPipelines {
  DeferredPipelines(const VkPipeline* out, std::vector<NameId> pipelineNames)
      : handles(out), names(std::move(pipelineNames)) {}

  // Taken by the first thread to learn of the completion.
  std::atomic<const VkPipeline*> handles;
  const std::vector<NameId> names;
};

// The layer's state for one VkDevice, whether it is traced or not. Any thread.
struct LayerDevice {
  LayerDevice(const Next& commands, ProcessState& process)
      : next(commands), names(process.names()), shaders(process) {}

  const Next next;
  Names& names;
  // Null if the device is not traced. Only the debug-utils hooks are then ever called.
  std::shared_ptr<Device> traced;
  // The device can export or import fences. That changes a fence without our knowledge, so none is borrowed.
  bool sharesFences = false;
  // As in its LayerInstance.
  bool hasRequestedLabels = false;

  // VK_KHR_performance_query is enabled.
  bool hasPerformanceQueries = false;
  // VK_EXT_pipeline_creation_feedback is enabled.
  bool hasCreationFeedback = false;
  // The semaphore that the display signals when the image that was acquired last is free; 0 once a submit has
  // waited for it.
  std::atomic<uint64_t> imageSemaphore{0};

  // A submission of one buffer may be timed by timestamps at that buffer's ends. That stops once the program
  // submits several buffers as one batch, because those timestamps would keep their work from overlapping.
  std::atomic<bool> enclosesBuffers{true};
  std::atomic<bool> hasSubmitted{false};

  ShaderNames shaders;
  PipelineStatistics statistics;
  DeviceMemory memory;
  HandleMap<CommandPool> pools;
  HandleMap<SubpassViews> passes;
  // The program's fences that pending submits rely on, from their submit until they are reset or destroyed.
  HandleMap<std::shared_ptr<Fence>> borrowedFences;
  HandleMap<DeferredPipelines> deferredPipelines;
  UnknownCommands unknownCommands;
  HookedCommandArray<LazyName> commandNames;
  // The names of host spans, by the address of their text.
  HandleMap<NameId> callNames;
  LazyName barrierZoneName;
  LazyName passName;
};

// Vulkan normally lets only one thread at a time use a queue. It has a mutex because the program may have
// asked the driver to do that locking.
struct LayerQueue {
  LayerQueue(LayerDevice& owner, Queue& queue) : device(owner), traced(queue) {}

  LayerDevice& device;
  Queue& traced;
  std::mutex mutex;
  // For each open label, whether it became a zone.
  std::vector<bool> labels;
};

// Never destroyed, because the program may call Vulkan from any exit handler.
extern HandleMap<LayerInstance>& instances;
extern HandleMap<LayerDevice>& devices;
extern HandleMap<LayerQueue>& queues;
extern HandleMap<CommandBuffer>& commandBuffers;

// The key under which an instance or a device is found. It is the pointer that the loader puts first in each
// dispatchable object, and an object's children share it.
template <typename Handle>
const void* dispatchKey(Handle handle) {
  return *reinterpret_cast<const void* const*>(handle);
}

// Takes a device, or one of its queues or command buffers.
template <typename Handle>
LayerDevice& deviceOf(Handle handle) {
  return *devices.find(dispatchKey(handle));
}

}  // namespace gpu_tracer::layer
