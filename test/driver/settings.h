#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpu_clock.h"
#include "platform.h"

namespace sim {

// What a test can choose; README.md lists the keys. Owned by Driver and guarded by its mutex.
struct Settings {
  // Applies "key=value;key=value" in order. Returns the first item that it does not understand, or "".
  std::string Apply(const std::string& text);

  std::string name = "Simulated GPU";
  uint32_t vendor = 0;
  // Each byte of the device's UUID.
  int64_t uuid_byte = 0;
  // The device is function 0 of device 0 on this bus. With -1, its address is not offered.
  int64_t pci_bus = -1;
  uint32_t api_version = VK_API_VERSION_1_3;
  std::vector<VkQueueFamilyProperties> families = {
      {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 4, 64, {1, 1, 1}}};
  bool host_query_reset = true;
  // Suffixes under which calibrated timestamps are offered.
  std::set<std::string> calibration = {"EXT"};
  std::vector<int> host_domains = {NativeHostDomain()};

  GpuClock clock;
  std::optional<float> reported_period;
  int64_t deviation_ns = 200;

  // Queues by their number in family order; see Queue::number.
  std::set<int64_t> held_queues;
  bool hold_all = false;
  // When a hold last changed; no batch that is still waiting starts earlier.
  int64_t released_ns = 0;
  int64_t start_at_ns = 0;
  int64_t work_scale = 1;
  int64_t least_work_ns = 0;
  // What each timestamp adds to the GPU's time. Every second run of `timestamp_run` of them adds the second.
  int64_t timestamp_ns = 0;
  int64_t timestamp_run = 0;
  int64_t other_timestamp_ns = 0;
  int64_t dwell_us = 0;
  bool keep_runs = true;

  // How many of the coming calls fail; -1 for all.
  int64_t failing_query_pools = 0;
  int64_t failing_command_buffers = 0;
  int64_t failing_fences = 0;
  int64_t failing_submits = 0;
  int64_t failing_calibrations = 0;
  int64_t zero_calibrations = 0;
  int64_t calibration_skew_ns = 0;
  bool device_lost = false;
  // The timestamps on either side of the work with this tag read these values.
  int64_t garbage_tag = -1;
  uint64_t garbage_begin = 0;
  uint64_t garbage_end = 0;
  // "instance" or "device": whose creation registers the exit handler after which any call aborts.
  std::string exit_handler;
};

// Uses up one of a setting's injected failures, if any is left.
inline bool TakeFailure(int64_t& remaining) {
  if (remaining == 0) return false;
  if (remaining > 0) --remaining;
  return true;
}

}  // namespace sim
