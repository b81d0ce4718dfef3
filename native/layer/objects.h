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

namespace gpu_tracer::layer {

class CommandBuffer;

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
  CommandPool(DropReason reason, bool draws) : barred(reason), graphics(draws) {}
  CommandPool(const CommandPool&) = delete;
  CommandPool& operator=(const CommandPool&) = delete;
  // Removes its buffers from their registry.
  ~CommandPool();

  // Why its buffers may hold no timestamps, if they may not.
  const DropReason barred;
  const bool graphics;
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

  // It has commands that the layer does not know, which may be work. Zones then share no timestamps.
  std::atomic<bool> hasUnknownWork{false};
  // The program has recorded a render pass that is suspended or resumed.
  std::atomic<bool> suspendsPasses{false};
  // The program has submitted several command buffers as one batch. Timestamps at the ends of each would keep
  // their work from overlapping.
  std::atomic<bool> batchesBuffers{false};
  std::atomic<bool> hasSubmitted{false};

  ShaderNames shaders;
  Registry<CommandPool> pools;
  Registry<SubpassViews> passes;
  // The program's fences that flights rely on, from their submit until they are reset or destroyed.
  Registry<std::shared_ptr<Fence>> borrowedFences;
#define GPU_TRACER_DECLARE(command, text) LazyName nameOf##command;
  GPU_TRACER_COPY_COMMANDS(GPU_TRACER_DECLARE)
#undef GPU_TRACER_DECLARE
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
