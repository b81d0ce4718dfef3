#include "vulkan/layer/objects.h"

#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {

HandleMap<LayerInstance>& instances = *new HandleMap<LayerInstance>;
HandleMap<LayerDevice>& devices = *new HandleMap<LayerDevice>;
HandleMap<LayerQueue>& queues = *new HandleMap<LayerQueue>;
HandleMap<CommandBuffer>& commandBuffers = *new HandleMap<CommandBuffer>;

CommandPool::CommandPool(const LayerDevice& device, const VkCommandPoolCreateInfo& info)
    : family(info.queueFamilyIndex) {
  const VkQueueFamilyProperties& properties = device.traced->family(family);
  graphics = (properties.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
  if (device.traced->resetMethod(family) == ResetMethod::kUnsupported) {
    untimedReason = DropReason::kUnsupportedQueue;
  } else if ((info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0) {
    untimedReason = DropReason::kProtected;
  }
  // Each execution of a simultaneous-use buffer resets its queries, and the results are copied out before the
  // next. Only a single queue keeps that order. On two queues, two executions could write the same queries at
  // once.
  const bool keepsOrder = device.traced->hasOneQueue(family) && resetsByCommand(properties) &&
                          device.traced->table().resultMemoryTypes != 0;
  untimedReasonIfSimultaneous =
      untimedReason == DropReason::kNone && !keepsOrder ? DropReason::kSimultaneous : untimedReason;
}

CommandPool::~CommandPool() {
  for (VkCommandBuffer buffer : buffers) commandBuffers.remove(buffer);
}

}  // namespace gpu_tracer::layer
