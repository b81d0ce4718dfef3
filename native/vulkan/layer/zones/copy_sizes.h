#pragma once

#include "vulkan/layer/device/device_memory.h"
#include "vulkan/layer/hooks/command_table.h"

namespace gpu_tracer::layer {

struct CopySize {
  // 0 if it is not known.
  uint64_t bytes = 0;
  // kUpload or kReadback if exactly one side is a staging buffer.
  Activity direction = Activity::kOther;
};

// How much a command with the role kCopy moves. `arguments` are those after its command buffer, each widened
// to 64 bits.
CopySize sizeOfCopy(DeviceMemory& memory, HookedCommand command, const uint64_t* arguments);

}  // namespace gpu_tracer::layer
