// What the addon passes to the own-handles source. Raise api::kAbi with any change to this file.

#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu_tracer::api {

constexpr const char* kOwnHandlesSource = "vulkan-own-handles";

struct QueueHandle {
  uint64_t queue;
  uint32_t family;
  const char* name;  // may be empty
};

// The option `vulkan` of createGpuTracer(). The source copies all of it.
struct OwnHandles {
  uint64_t instance;
  uint64_t physicalDevice;
  uint64_t device;
  uint64_t getInstanceProcAddr;  // 0 for that of the system's loader
  const QueueHandle* queues;
  size_t queueCount;
  // Whether the program created the device with these.
  bool hostQueryReset;
  bool calibratedTimestamps;
};

}  // namespace gpu_tracer::api
