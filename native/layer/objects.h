// The layer's state for the program's Vulkan objects. Each lives in a registry from its creation to its
// destruction.

#pragma once

#include <atomic>
#include <bitset>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "core/registry.h"
#include "core/runtime.h"
#include "layer/commands.h"
#include "layer/shader_names.h"
#include "layer/unknown_commands.h"

namespace gpu_tracer::layer {

class CommandBuffer;
struct LayerDevice;

// It does not change once made.
struct LayerInstance {
  VkInstance handle;
  uint32_t apiVersion;
  // The device extensions that the tracer wants need this.
  bool hasProperties2;
  PFN_vkGetInstanceProcAddr getProcAddr;
  // Looked up at creation: a loader may not answer during destruction.
  PFN_vkDestroyInstance destroy;
};

// One thread at a time, as Vulkan demands of the pool.
struct CommandPool {
  CommandPool(const LayerDevice& device, const VkCommandPoolCreateInfo& info);
  CommandPool(const CommandPool&) = delete;
  CommandPool& operator=(const CommandPool&) = delete;
  // Removes its buffers from their registry.
  ~CommandPool();

  // Why its buffers may hold no timestamps, if they may not; and the same for its simultaneous-use buffers.
  DropReason barred = DropReason::kNone;
  DropReason barredIfSimultaneous = DropReason::kNone;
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

// Any thread.
struct LayerDevice {
  LayerDevice(const Next& commands, Names& runtimeNames)
      : next(commands), names(runtimeNames), shaders(names) {}

  const Next next;
  Names& names;
  // Null if the device is not traced. Only the debug-utils hooks are then ever called.
  std::shared_ptr<Device> core;
  // Exporting or importing a fence changes it behind our back, so on a device that can, none is borrowed.
  bool sharesFences = false;

  // VK_KHR_performance_query is enabled.
  bool hasPerformanceQueries = false;
  // How many queues it was created with, by family.
  std::vector<uint32_t> queueCounts;

  // A submission of one buffer may be timed by timestamps at that buffer's ends. That stops once the program
  // submits several buffers as one batch, because those timestamps would keep their work from overlapping.
  std::atomic<bool> enclosesBuffers{true};
  std::atomic<bool> hasSubmitted{false};

  ShaderNames shaders;
  Registry<CommandPool> pools;
  Registry<SubpassViews> passes;
  // The program's fences that flights rely on, from their submit until they are reset or destroyed.
  Registry<std::shared_ptr<Fence>> borrowedFences;
  Registry<DeferredPipelines> deferredPipelines;
  UnknownCommands unknownCommands;
  HookedCommandArray<LazyName> commandNames;
  LazyName stretchName;
  LazyName passName;
};

// Vulkan lets one thread at a time use a queue, unless the driver was asked to do the locking; hence the
// mutex.
struct LayerQueue {
  LayerQueue(LayerDevice& owner, Queue& queue, uint32_t familyIndex)
      : device(owner), core(queue), family(familyIndex) {}

  LayerDevice& device;
  Queue& core;
  const uint32_t family;
  std::mutex mutex;
  // For each open label, whether it became a zone.
  std::vector<bool> labels;
};

// Never destroyed, because the program may call Vulkan from any exit handler.
extern Registry<LayerInstance>& instances;
extern Registry<LayerDevice>& devices;
extern Registry<LayerQueue>& queues;
extern Registry<CommandBuffer>& commandBuffers;

// The loader puts a pointer first in each dispatchable object, and gives children the same as their instance
// or device.
template <typename Handle>
const void* dispatchKey(Handle handle) {
  return *reinterpret_cast<const void* const*>(handle);
}

// Of a device, or of one of its queues or command buffers.
template <typename Handle>
LayerDevice& deviceOf(Handle handle) {
  return *devices.find(dispatchKey(handle));
}

}  // namespace gpu_tracer::layer
