#pragma once

#include "vulkan/device_table.h"

namespace gpu_tracer {

// Ways in which a driver behaves that decide what can be timed on it. Vulkan allows them, but has no way to
// ask about them.
struct DriverTraits {
  // It runs all the draws of a render pass for one tile, then for the next. A timestamp inside the pass then
  // says nothing of the draws on either side.
  bool drawsInTiles = false;
  // On Apple's GPUs, Metal reads the clock only at the end of an encoder, which holds many commands.
  bool delaysTimestamps = false;
  // It runs a queue's commands one after the other, so a timestamp adds a time that can be measured.
  bool hasMeasurableTimestamps = false;
  // Lavapipe. Its vkGetQueryPoolResults waits until the whole device is idle, and it keeps device memory in a
  // file, whose descriptor the program may close.
  bool isLavapipe = false;
  // It runs on the CPU, as lavapipe and SwiftShader do. Both do the last step of compiling a pipeline on
  // their queue, when the pipeline first runs.
  bool isSoftware = false;
  // NVIDIA's statistics of a pipeline hold garbage above bit 31, as in a local memory size of 2^36 bytes.
  bool statisticsHaveBadHighBits = false;
};

inline DriverTraits traitsOf(const VkPhysicalDeviceProperties& device) {
  constexpr uint32_t kAmd = 0x1002;
  constexpr uint32_t kApple = 0x106b;
  constexpr uint32_t kArm = 0x13b5;
  constexpr uint32_t kBroadcom = 0x14e4;
  constexpr uint32_t kImagination = 0x1010;
  constexpr uint32_t kIntel = 0x8086;
  constexpr uint32_t kNvidia = 0x10de;
  constexpr uint32_t kQualcomm = 0x5143;
  // Mesa's own id stands for lavapipe, and for its driver of Apple's GPUs.
  constexpr uint32_t kMesa = VK_VENDOR_ID_MESA;

  DriverTraits traits;
  for (const uint32_t vendor : {kApple, kArm, kBroadcom, kImagination, kQualcomm, kMesa})
    traits.drawsInTiles = traits.drawsInTiles || device.vendorID == vendor;
  for (const uint32_t vendor : {kAmd, kIntel, kNvidia})
    traits.hasMeasurableTimestamps = traits.hasMeasurableTimestamps || device.vendorID == vendor;
  traits.delaysTimestamps = device.vendorID == kApple;
  traits.isLavapipe = device.vendorID == kMesa && device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  traits.isSoftware = device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  traits.statisticsHaveBadHighBits = device.vendorID == kNvidia;
  return traits;
}

}  // namespace gpu_tracer
