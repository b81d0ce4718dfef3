#include "layer/objects.h"

#include "layer/command_buffer.h"

namespace gpu_tracer::layer {

Registry<LayerInstance>& instances = *new Registry<LayerInstance>;
Registry<LayerDevice>& devices = *new Registry<LayerDevice>;
Registry<LayerQueue>& queues = *new Registry<LayerQueue>;
Registry<CommandBuffer>& commandBuffers = *new Registry<CommandBuffer>;

CommandPool::~CommandPool() {
  for (VkCommandBuffer buffer : buffers) commandBuffers.remove(buffer);
}

}  // namespace gpu_tracer::layer
