#include "layer/objects.h"

#include "layer/command_buffer.h"

namespace gpu_tracer::layer {

Registry<LayerInstance>& instances = *new Registry<LayerInstance>;
Registry<LayerDevice>& devices = *new Registry<LayerDevice>;
Registry<LayerQueue>& queues = *new Registry<LayerQueue>;
Registry<CommandBuffer>& commandBuffers = *new Registry<CommandBuffer>;

std::mutex& registryMutex() {
  static std::mutex& mutex = *[] {
    const auto unlock = [] { registryMutex().unlock(); };
    platform::onFork([] { registryMutex().lock(); }, unlock, unlock);
    return new std::mutex;
  }();
  return mutex;
}

CommandPool::~CommandPool() {
  for (VkCommandBuffer buffer : buffers) commandBuffers.remove(buffer);
}

}  // namespace gpu_tracer::layer
