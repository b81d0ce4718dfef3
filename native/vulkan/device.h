// A traced VkDevice, which the layer and the own-handles source both use.
//
//   device = Device::create(process, handles);       // adds it to the process, and publishes its definition
//   queue = device->addQueue(handle, family, index);
//   ...record with a Recording, and submit through the Queue...
//   device->collect();                               // the collector's thread, or wait() for a flush
//   device->close();
//   device->destroy();                               // before vkDestroyDevice

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "session/source.h"
#include "util/shared_mutex.h"
#include "vulkan/clock_sampler.h"
#include "vulkan/detail_sampler.h"
#include "vulkan/driver_traits.h"
#include "vulkan/queue.h"

namespace gpu_tracer {

class ProcessState;

// What the layer, or the program, tells us about a VkDevice.
struct DeviceHandles {
  VkInstance instance;
  VkPhysicalDevice physicalDevice;
  VkDevice device;
  PFN_vkGetInstanceProcAddr getInstanceProcAddr;
  PFN_vkGetDeviceProcAddr getDeviceProcAddr;
  // Only the layer sets this.
  decltype(DeviceTable::setLoaderData) setLoaderData;
  bool automatic;
  // The instance is known to be of Vulkan 1.1 or later.
  bool vulkan11;
  // Whether the device was created with these features.
  bool hostQueryReset;
  bool calibratedTimestamps;
  // How many of its queues are traced, by family.
  std::map<uint32_t, uint32_t> queueCounts;
};

// Calls one of the commands that describe a physical device. This and familiesOf() need no VkDevice yet.
template <typename Pfn, typename... Args>
void describe(const DeviceHandles& handles, const char* command, Args... args) {
  lookUp<Pfn>(handles.getInstanceProcAddr, handles.instance, {command})(handles.physicalDevice, args...);
}

std::vector<VkQueueFamilyProperties> familiesOf(const DeviceHandles& handles);

// Shared by the ProcessState and by the layer or the recorder that made it. Any thread.
class Device final : public TracedDevice {
 public:
  // Returns null if the device lacks a command that tracing needs.
  static std::shared_ptr<Device> create(ProcessState& process, const DeviceHandles& handles);
  Device(ProcessState& process, const DeviceHandles& handles, const VkPhysicalDeviceProperties& properties,
         std::vector<VkQueueFamilyProperties> families, const DeviceTable& table, TimeDomains domains);

  ProcessState& process() const { return process_; }
  const Origin& origin() const override { return origin_; }
  const DeviceHandles& handles() const { return handles_; }
  const std::string& name() const { return name_; }
  const DriverTraits& traits() const { return traits_; }
  const DeviceTable& table() const { return *table_; }
  ClockSampler& clock() { return clock_; }
  // As the driver reports it.
  double nsPerTick() const { return nsPerTick_; }

  DetailSampler& sampler() { return sampler_; }
  // Call it before any queue of the family is added.
  void setTimestampCost(uint32_t family, TimestampCost cost) { timestampCosts_.at(family) = cost; }
  const TimestampCost& timestampCost(uint32_t family) const { return timestampCosts_.at(family); }

  size_t familyCount() const { return families_.size(); }
  const VkQueueFamilyProperties& family(uint32_t index) const { return families_.at(index); }
  ResetMethod resetMethod(uint32_t family) const;
  bool hasOneQueue(uint32_t family) const;

  // The query pools for command buffers whose queue is not known while they are recorded. If the family has
  // one queue, they are that queue's.
  const std::shared_ptr<QueryPools>& familyPools(uint32_t family) const { return familyPools_.at(family); }
  // A further set of pools, which the device destroys with the others.
  std::shared_ptr<QueryPools> addPools();

  // Adds a queue, or renames one that it already has. With an empty name, a new queue is named after its
  // family.
  Queue& addQueue(VkQueue handle, uint32_t family, uint32_t index, const std::string& name = {});
  Queue* findQueue(VkQueue handle);
  std::vector<Queue*> queues();

  counters::GpuIdentity identify() const override;
  void configure(const DeviceSettings& settings) override;
  // Limits the detail to `submit` from now on. If anyone asks for a finer one, a warning gives the cause.
  void limitToSubmissions(const char* cause);
  // The program has begun a zone of its own in a command buffer.
  void noteZoneInBuffer() {
    if (traits_.delaysTimestamps) warnOfDelayedTimestamps();
  }
  bool isTraced() const { return traced_.load(std::memory_order_relaxed); }
  Detail detail() const { return detail_.load(std::memory_order_relaxed); }
  uint32_t maxPendingZones() const { return maxPendingZones_.load(std::memory_order_relaxed); }

  bool collect() override;
  api::Status wait(uint64_t sequence, uint64_t deadlineNs, const std::atomic<bool>* cancel) override;
  // Waits up to `timeoutNs` for a recording's executions. Returns a queue on which one still runs, or null.
  const Queue* queueStillRunning(const Recording& recording, uint64_t timeoutNs);
  uint64_t pendingZones() override;

  // Warns every tracer and trace file that gets this device's records, now or later.
  void warn(const std::string& text);
  void warnOfReusedBuffers();
  void markLost();
  bool lost() const { return lost_; }

  bool close() override;
  // Destroys the tracer's Vulkan objects. It must be closed, and its work finished.
  void destroy();

 private:
  // Calls `use` unless the device is closed, and keeps it open meanwhile.
  template <typename Use>
  bool whileOpen(Use use);
  void applyDetail();
  void warnOfDelayedTimestamps();

  ProcessState& process_;
  const Origin origin_;
  const DeviceHandles handles_;
  std::vector<VkQueueFamilyProperties> families_;
  const std::string name_;
  const DriverTraits traits_;
  // Recordings may outlive the device, and they share this through their pools.
  const std::shared_ptr<const DeviceTable> table_;
  ClockSampler clock_;
  const double nsPerTick_;
  std::vector<TimestampCost> timestampCosts_;
  DetailSampler sampler_;

  std::mutex poolsMutex_;
  std::vector<std::shared_ptr<QueryPools>> allPools_;
  std::vector<std::shared_ptr<QueryPools>> familyPools_;

  std::atomic<bool> traced_{false};
  std::atomic<Detail> detail_{Detail::kZones};
  std::atomic<uint32_t> maxPendingZones_{0};
  std::mutex detailMutex_;
  Detail askedDetail_ = Detail::kZones;
  Detail finestDetail_ = Detail::kDraw;
  // Why the detail is limited. Null once a warning has said so.
  const char* unreportedCause_ = nullptr;
  std::atomic<bool> warnedOfDelay_{false};
  std::atomic<bool> warnedOfReuse_{false};
  std::atomic<bool> warnedOfBudget_{false};
  std::atomic<bool> lost_{false};

  std::atomic<bool> closed_{false};
  SharedMutex useMutex_;

  std::mutex queuesMutex_;
  std::vector<std::unique_ptr<Queue>> queues_;
};

}  // namespace gpu_tracer
