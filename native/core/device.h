#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "core/api.h"
#include "core/clock_sampler.h"
#include "core/driver_traits.h"
#include "core/queue.h"

namespace gpu_tracer {

class Runtime;

// A device as its creator knows it.
struct DeviceHandles {
  VkInstance instance;
  VkPhysicalDevice physicalDevice;
  VkDevice device;
  PFN_vkGetInstanceProcAddr getInstanceProcAddr;
  PFN_vkGetDeviceProcAddr getDeviceProcAddr;
  // Set inside the layer, and only there.
  decltype(DeviceTable::setLoaderData) setLoaderData;
  bool attached;
  // The instance is known to be of Vulkan 1.1 or later.
  bool vulkan11;
  // What it was created with.
  bool hostQueryReset;
  bool calibratedTimestamps;
};

// All that the tracer holds of one VkDevice.
//
// Shared by the runtime and by the layer or the session that made it. Any thread. After close() it no longer
// calls the driver of its own accord.
class Device {
 public:
  // Null if the device lacks a command that the core needs.
  static std::shared_ptr<Device> create(Runtime& runtime, const DeviceHandles& handles);
  Device(Runtime& runtime, const DeviceHandles& handles, const VkPhysicalDeviceProperties& properties,
         std::vector<VkQueueFamilyProperties> families, const DeviceTable& table, TimeDomains domains);

  Runtime& runtime() const { return runtime_; }
  const Topic& topic() const { return topic_; }
  const DeviceHandles& handles() const { return handles_; }
  const std::string& name() const { return name_; }
  const DriverTraits& traits() const { return traits_; }
  const DeviceTable& table() const { return pools_->table(); }
  const std::shared_ptr<QueryPools>& pools() const { return pools_; }
  ClockSampler& clock() { return clock_; }

  size_t familyCount() const { return families_.size(); }
  const VkQueueFamilyProperties& family(uint32_t index) const { return families_.at(index); }
  ResetMethod resetMethod(uint32_t family) const;

  // Returns the queue that it has already, if it has. An empty name gives one after the family.
  Queue& addQueue(VkQueue handle, uint32_t family, uint32_t index, const std::string& name = {});
  Queue* findQueue(VkQueue handle);
  std::vector<Queue*> queues();

  // What its sessions ask of it; the runtime keeps these current.
  void configure(bool watched, Detail detail, uint32_t maxPendingZones);
  // From now on it gives no detail finer than `submit`, and tells whoever asks for one the cause.
  void limitToSubmissions(const char* cause);
  // The program has begun a zone of its own in a command buffer.
  void noteZoneInBuffer() {
    if (traits_.delaysTimestamps) warnOfDelayedTimestamps();
  }
  bool watched() const { return watched_.load(std::memory_order_relaxed); }
  Detail detail() const { return detail_.load(std::memory_order_relaxed); }
  uint32_t maxPendingZones() const { return maxPendingZones_.load(std::memory_order_relaxed); }

  // Publishes what has finished. Returns whether work is still in flight.
  bool collect();
  // Waits for the submissions before `sequence`, and collects.
  api::Status wait(uint64_t sequence, uint64_t deadlineNs, const std::atomic<bool>* cancel = nullptr);
  // The queue on which a recording still runs after a wait of `timeoutNs`, or null.
  const Queue* stillRunning(const Recording& recording, uint64_t timeoutNs);
  uint64_t pendingZones();

  // Tells everyone who watches it, now or later.
  void warn(const std::string& text);
  void markLost();
  bool lost() const { return lost_; }

  // Counts what is still in flight as dropped, and stops collecting. Returns false if there was anything.
  bool close();
  // Destroys the tracer's Vulkan objects. It must be closed, and its work finished.
  void destroy();

 private:
  // Calls `use` unless the device is closed, and keeps it open meanwhile.
  template <typename Use>
  bool whileOpen(Use use);
  void applyDetail();
  void warnOfDelayedTimestamps();

  Runtime& runtime_;
  const Topic topic_;
  const DeviceHandles handles_;
  std::vector<VkQueueFamilyProperties> families_;
  const std::string name_;
  const DriverTraits traits_;
  std::shared_ptr<QueryPools> pools_;
  ClockSampler clock_;

  std::atomic<bool> watched_{false};
  std::atomic<Detail> detail_{Detail::kZones};
  std::atomic<uint32_t> maxPendingZones_{0};
  std::mutex detailMutex_;
  Detail askedDetail_ = Detail::kZones;
  Detail finestDetail_ = Detail::kDraw;
  // Why that is the finest; null once that has been said.
  const char* unsaidCause_ = nullptr;
  std::atomic<bool> warnedOfDelay_{false};
  std::atomic<bool> lost_{false};

  std::atomic<bool> closed_{false};
  std::shared_mutex useMutex_;

  std::mutex queuesMutex_;
  std::vector<std::unique_ptr<Queue>> queues_;
};

}  // namespace gpu_tracer
