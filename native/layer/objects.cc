#include "layer/objects.h"

#include "layer/command_buffer.h"

namespace gpu_tracer::layer {

Registry<LayerInstance>& instances = *new Registry<LayerInstance>;
Registry<LayerDevice>& devices = *new Registry<LayerDevice>;
Registry<LayerQueue>& queues = *new Registry<LayerQueue>;
Registry<CommandBuffer>& commandBuffers = *new Registry<CommandBuffer>;

CommandPool::CommandPool(const LayerDevice& device, const VkCommandPoolCreateInfo& info) {
  const VkQueueFamilyProperties& family = device.core->family(info.queueFamilyIndex);
  graphics = (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
  if (device.core->resetMethod(info.queueFamilyIndex) == ResetMethod::kUnsupported) {
    barred = DropReason::kUnsupportedQueue;
  } else if ((info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0) {
    barred = DropReason::kProtected;
  }
  // Each run of a simultaneous-use buffer resets its queries, and they are copied out before the next. Only
  // a single queue keeps that order: on two at once, one run would write queries that the other has written.
  const bool keepsOrder = device.queueCounts.at(info.queueFamilyIndex) == 1 && resetsByCommand(family) &&
                          device.core->table().resultMemoryTypes != 0;
  barredIfSimultaneous = barred == DropReason::kNone && !keepsOrder ? DropReason::kSimultaneous : barred;
}

CommandPool::~CommandPool() {
  for (VkCommandBuffer buffer : buffers) commandBuffers.remove(buffer);
}

}  // namespace gpu_tracer::layer
