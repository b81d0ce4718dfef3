#include "vulkan/device.h"

#include <algorithm>
#include <utility>

#include "session/process_state.h"
#include "vulkan/gpu_identity.h"

namespace gpu_tracer {
namespace {

// A long wait is cut into slices of this length, so that it can be cancelled and the device can be closed.
constexpr uint64_t kWaitSliceNs = 20'000'000;

std::string describeDriver(const VkPhysicalDeviceProperties& properties) {
  const uint32_t version = properties.driverVersion;
  const auto part = [version](uint32_t shift, uint32_t bits) {
    return std::to_string((version >> shift) & ((1U << bits) - 1));
  };
  if (properties.vendorID == counters::kNvidia) return part(22, 10) + "." + part(14, 8) + "." + part(6, 8);
  return part(22, 10) + "." + part(12, 10) + "." + part(0, 12);
}

const char* describeFamily(VkQueueFlags flags) {
  if ((flags & VK_QUEUE_GRAPHICS_BIT) != 0) return "graphics";
  if ((flags & VK_QUEUE_COMPUTE_BIT) != 0) return "compute";
  constexpr VkQueueFlags kVideo = 0x20 | 0x40;  // decode and encode
  if ((flags & kVideo) != 0) return "video";
  return (flags & VK_QUEUE_TRANSFER_BIT) != 0 ? "transfer" : "queue";
}

}  // namespace

std::vector<VkQueueFamilyProperties> familiesOf(const DeviceHandles& handles) {
  constexpr const char* kCommand = "vkGetPhysicalDeviceQueueFamilyProperties";
  uint32_t count = 0;
  describe<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(handles, kCommand, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  describe<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(handles, kCommand, &count, families.data());
  return families;
}

std::shared_ptr<Device> Device::create(ProcessState& process, const DeviceHandles& handles) {
  const PFN_vkGetDeviceProcAddr get = handles.getDeviceProcAddr;
  DeviceTable table;
  table.device = handles.device;
  table.setLoaderData = handles.setLoaderData;
  bool whole = true;
#define GPU_TRACER_LOAD(name)                                               \
  table.vk##name = lookUp<PFN_vk##name>(get, handles.device, {"vk" #name}); \
  whole = whole && table.vk##name != nullptr;
  GPU_TRACER_DEVICE_FUNCTIONS(GPU_TRACER_LOAD)
  if (!whole) return nullptr;
  GPU_TRACER_RESULT_BUFFER_FUNCTIONS(GPU_TRACER_LOAD)
#undef GPU_TRACER_LOAD

  VkPhysicalDeviceProperties properties{};
  describe<PFN_vkGetPhysicalDeviceProperties>(handles, "vkGetPhysicalDeviceProperties", &properties);
  VkPhysicalDeviceMemoryProperties memory{};
  describe<PFN_vkGetPhysicalDeviceMemoryProperties>(handles, "vkGetPhysicalDeviceMemoryProperties", &memory);
  table.resultMemoryTypes = whole ? ResultMemory::memoryTypes(memory) : 0;
  // Copying results is safe only on a single queue, where a buffer's next execution cannot overtake the copy
  // of its last.
  std::vector<VkQueueFamilyProperties> families = familiesOf(handles);
  table.copiesAllResults = traitsOf(properties).isLavapipe && table.resultMemoryTypes != 0 &&
                           families.size() == 1 && families[0].queueCount == 1;
  if (table.copiesAllResults) table.descriptorClosures = platform::descriptorClosures();

  if (handles.hostQueryReset) {
    table.vkResetQueryPool =
        lookUp<PFN_vkResetQueryPool>(get, handles.device, {"vkResetQueryPoolEXT", "vkResetQueryPool"});
  }
  TimeDomains domains;
  if (handles.calibratedTimestamps) {
    table.vkGetCalibratedTimestamps = lookUp<PFN_vkGetCalibratedTimestampsEXT>(
        get, handles.device, {"vkGetCalibratedTimestampsEXT", "vkGetCalibratedTimestampsKHR"});
    const bool khr = get(handles.device, "vkGetCalibratedTimestampsEXT") == nullptr;
    if (table.vkGetCalibratedTimestamps != nullptr) {
      domains = findTimeDomains(handles.getInstanceProcAddr, handles.instance, handles.physicalDevice, khr);
    }
  }
  auto device = std::make_shared<Device>(process, handles, properties, std::move(families), table, domains);
  process.addDevice(device);
  return device;
}

Device::Device(ProcessState& process, const DeviceHandles& handles,
               const VkPhysicalDeviceProperties& properties, std::vector<VkQueueFamilyProperties> families,
               const DeviceTable& table, TimeDomains domains)
    : process_(process),
      origin_{process.newId(), handles.automatic, 0},
      handles_(handles),
      families_(std::move(families)),
      name_(properties.deviceName),
      traits_(traitsOf(properties)),
      table_(std::make_shared<DeviceTable>(table)),
      clock_(*table_, domains, properties.limits.timestampPeriod, process.bus(), origin_),
      nsPerTick_(properties.limits.timestampPeriod),
      timestampCosts_(families_.size()) {
  for (size_t i = 0; i < families_.size(); i++) familyPools_.push_back(addPools());
  Bytes record;
  {
    RecordWriter writer(record, RecordType::kDevice);
    writer.number(origin_.device)
        .text(name_)
        .text(describeDriver(properties))
        .float64(properties.limits.timestampPeriod)
        .number(handles.automatic ? 1 : 0)
        .attribute(AttributeKey::kApi, "Vulkan");
    if (process.hasGpuMetrics())
      writer.namedAttribute("gpu", AttributeType::kText).text(identifyGpu(handles_, name_).uuid);
    if (traits_.isSoftware) {
      for (const char* trait : {"software", "compilesAtFirstRun"})
        writer.namedAttribute(trait, AttributeType::kUnsigned).number(1);
    }
  }
  process.bus().define(origin_, record);
  clock_.sampleIfDue();
  if (traits_.delaysTimestamps) {
    limitToSubmissions("Metal takes a timestamp only at the end of an encoder, which holds many commands");
  }
}

ResetMethod Device::resetMethod(uint32_t family) const {
  const VkQueueFamilyProperties& properties = families_.at(family);
  if (properties.timestampValidBits == 0) return ResetMethod::kUnsupported;
  if (table().vkResetQueryPool != nullptr) return ResetMethod::kHost;
  return resetsByCommand(properties) ? ResetMethod::kCommand : ResetMethod::kUnsupported;
}

bool Device::hasOneQueue(uint32_t family) const {
  const auto count = handles_.queueCounts.find(family);
  return count != handles_.queueCounts.end() && count->second == 1;
}

std::shared_ptr<QueryPools> Device::addPools() {
  const std::lock_guard lock(poolsMutex_);
  return allPools_.emplace_back(std::make_shared<QueryPools>(table_));
}

Queue& Device::addQueue(VkQueue handle, uint32_t family, uint32_t index, const std::string& name) {
  const std::lock_guard lock(queuesMutex_);
  auto queue = std::find_if(queues_.begin(), queues_.end(),
                            [&](const auto& each) { return each->handle() == handle; });
  const bool isNew = queue == queues_.end();
  if (isNew) queue = queues_.insert(queue, std::make_unique<Queue>(*this, process_.newId(), handle, family));
  if (!name.empty()) {
    (*queue)->setName(name);
  } else if (isNew) {
    (*queue)->setName(std::string(describeFamily(families_.at(family).queueFlags)) + " " +
                      std::to_string(family) + "." + std::to_string(index));
  }
  return **queue;
}

Queue* Device::findQueue(VkQueue handle) {
  const std::lock_guard lock(queuesMutex_);
  for (const auto& queue : queues_) {
    if (queue->handle() == handle) return queue.get();
  }
  return nullptr;
}

counters::GpuIdentity Device::identify() const { return identifyGpu(handles_, name_); }

void Device::configure(const DeviceSettings& settings) {
  traced_ = settings.traced;
  maxPendingZones_ = settings.maxPendingZones;
  sampler_.setLimit(settings.overhead);
  if (settings.overridesOverhead && !warnedOfBudget_.exchange(true)) {
    warn(
        "The limit on overhead does not hold while another tracer in the process, or \"gpu-tracer run\", "
        "asks for everything to be timed. Give them all an overhead.");
  }
  const std::lock_guard lock(detailMutex_);
  askedDetail_ = settings.detail;
  applyDetail();
}

void Device::limitToSubmissions(const char* cause) {
  const std::lock_guard lock(detailMutex_);
  if (std::exchange(finestDetail_, Detail::kSubmit) == Detail::kSubmit) return;
  unreportedCause_ = cause;
  applyDetail();
}

void Device::warnOfDelayedTimestamps() {
  if (warnedOfDelay_.exchange(true)) return;
  warn("On " + name_ +
       ", Metal takes a timestamp only at the end of an encoder, which holds many commands. Trust a zone in "
       "a command buffer only if it holds the whole buffer.");
}

void Device::warnOfReusedBuffers() {
  if (warnedOfReuse_.exchange(true)) return;
  warn(
      "The program submits some command buffers again and again without recording them anew. Whether a "
      "buffer is timed in detail is decided when it is recorded, so each of those stays timed or untimed: "
      "the overhead may differ from its limit, and the estimates rest on the same few zones. To time them "
      "all, turn the limit off.");
}

void Device::applyDetail() {
  detail_ = std::min(askedDetail_, finestDetail_);
  if (askedDetail_ <= finestDetail_ || unreportedCause_ == nullptr) return;
  warn("Only whole submissions are timed on " + name_ + ", because " +
       std::exchange(unreportedCause_, nullptr) + ".");
}

void Device::warn(const std::string& text) { process_.bus().warn(origin_, text); }

template <typename Use>
bool Device::whileOpen(Use use) {
  // This test outside the lock keeps a steady flow of callers from starving close().
  if (closed_) return false;
  const std::shared_lock lock(useMutex_);
  if (closed_) return false;
  use();
  return true;
}

bool Device::collect() {
  bool busy = false;
  whileOpen([&] {
    for (Queue* queue : queues()) busy = queue->collect() || busy;
  });
  return busy;
}

api::Status Device::wait(uint64_t sequence, uint64_t deadlineNs, const std::atomic<bool>* cancel) {
  const DeviceTable& vk = table();
  api::Status status = api::Status::kOk;
  for (Queue* queue : queues()) {
    VkResult result = VK_TIMEOUT;
    const auto waitOnce = [&] {
      const std::shared_ptr<const Fence> fence = queue->fenceBefore(sequence);
      const uint64_t sliceNs = std::min(kWaitSliceNs, deadlineNs - std::min(deadlineNs, platform::hostNs()));
      result = fence ? fence->wait(vk, sliceNs) : VK_SUCCESS;
      if (result == VK_ERROR_DEVICE_LOST) markLost();
      queue->collect();
    };
    while (whileOpen(waitOnce) && result != VK_SUCCESS && !lost_) {
      if (cancel != nullptr && *cancel) return api::Status::kCancelled;
      if (platform::hostNs() < deadlineNs) continue;
      status = api::Status::kTimeout;
      break;
    }
  }
  return lost_ ? api::Status::kDeviceLost : status;
}

const Queue* Device::queueStillRunning(const Recording& recording, uint64_t timeoutNs) {
  const DeviceTable& vk = table();
  for (Queue* queue : queues()) {
    const std::shared_ptr<const Fence> fence = queue->fenceAfter(recording);
    if (fence && fence->wait(vk, timeoutNs) == VK_TIMEOUT) return queue;
  }
  return nullptr;
}

uint64_t Device::pendingZones() {
  uint64_t zones = 0;
  for (const Queue* queue : queues()) zones += queue->pendingZones();
  return zones;
}

void Device::markLost() {
  if (lost_.exchange(true)) return;
  process_.bus().warnOfLoss(origin_, "The device " + name_ +
                                         " was lost, so its unfinished work has no times. Look for a shader "
                                         "that hangs or reads out of bounds.");
}

bool Device::close() {
  closed_ = true;
  const std::lock_guard lock(useMutex_);
  bool idle = true;
  for (Queue* queue : queues()) idle = queue->abandon() && idle;
  process_.removeDevice(*this);
  if (!origin_.automatic) {
    // The program chose these names, and may well choose them again for its next tracer.
    for (const Queue* queue : queues()) process_.queueNames().release(queue->id());
  }
  return idle;
}

void Device::destroy() {
  for (Queue* queue : queues()) queue->destroy();
  const std::lock_guard lock(poolsMutex_);
  for (const auto& pools : allPools_) pools->destroy();
}

std::vector<Queue*> Device::queues() {
  const std::lock_guard lock(queuesMutex_);
  std::vector<Queue*> all;
  all.reserve(queues_.size());
  for (const auto& queue : queues_) all.push_back(queue.get());
  return all;
}

}  // namespace gpu_tracer
