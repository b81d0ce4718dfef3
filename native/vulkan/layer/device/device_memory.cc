#include "vulkan/layer/device/device_memory.h"

#include <string>
#include <utility>

#include "session/process_state.h"

namespace gpu_tracer::layer {
namespace {

constexpr uint64_t kRepeatNs = 1'000'000'000;
// The counters of sensors have lower ids.
constexpr uint64_t kFirstCounter = uint64_t{1} << 40;

}  // namespace

void DeviceMemory::start(Device& device, bool hasBudget) {
  device_ = &device;
  hasBudget_ = hasBudget;
  describe<PFN_vkGetPhysicalDeviceMemoryProperties>(device.handles(), "vkGetPhysicalDeviceMemoryProperties",
                                                    &properties_);
}

void DeviceMemory::add(VkDeviceMemory memory, const VkMemoryAllocateInfo& info) {
  if (info.memoryTypeIndex >= properties_.memoryTypeCount) return;
  const VkMemoryType type = properties_.memoryTypes[info.memoryTypeIndex];
  allocations_.add(memory, Allocation{info.allocationSize, type});
  change(type.heapIndex, static_cast<int64_t>(info.allocationSize));
}

VkDeviceSize DeviceMemory::remove(VkDeviceMemory memory) {
  const Allocation* found = allocations_.find(memory);
  if (found == nullptr) return 0;
  const Allocation allocation = *found;
  allocations_.remove(memory);
  change(allocation.type.heapIndex, -static_cast<int64_t>(allocation.size));
  return allocation.size;
}

void DeviceMemory::sampleIfDue(uint64_t nowNs) {
  if (nowNs < dueNs_.load(std::memory_order_relaxed)) return;
  dueNs_ = nowNs + kRepeatNs;
  const std::lock_guard lock(mutex_);
  for (uint32_t heap = 0; heap < heaps_.size(); heap++) {
    if (heaps_[heap].usedBytes > 0) sample(heap);
  }
}

void DeviceMemory::bind(VkBuffer buffer, VkDeviceMemory memory) {
  Buffer* known = buffers.find(buffer);
  const Allocation* allocation = allocations_.find(memory);
  if (known == nullptr || allocation == nullptr) return;
  const VkMemoryPropertyFlags flags = allocation->type.propertyFlags;
  // Where the host and the GPU share all their memory, only its use tells a staging buffer from the others.
  known->isStaging = (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0 &&
                     ((flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0 || known->onlyTransfers);
}

void DeviceMemory::change(uint32_t heap, int64_t bytes) {
  // In the child of a fork, the lock may be held by a thread that no longer exists.
  if (!device_->process().isCurrent()) return;
  const std::lock_guard lock(mutex_);
  heaps_[heap].usedBytes += static_cast<uint64_t>(bytes);
  sample(heap);
}

void DeviceMemory::sample(uint32_t heap) {
  ProcessState& process = device_->process();
  const uint64_t nowNs = process.hostSpans().start();
  if (nowNs == 0) return;
  if (!std::exchange(heaps_[heap].hasCounter, true)) defineCounter(heap);
  Bytes record;
  RecordWriter(record, RecordType::kCounterSample)
      .number(counterOf(heap))
      .uint64(nowNs)
      .float64(static_cast<double>(heaps_[heap].usedBytes));
  process.bus().publishHostEvent(device_->origin(), nowNs, nowNs, record);
}

void DeviceMemory::defineCounter(uint32_t heap) {
  const bool isLocal = (properties_.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0;
  const counters::GpuIdentity gpu = device_->identify();
  Bytes record;
  RecordWriter(record, RecordType::kCounter)
      .number(counterOf(heap))
      .number(device_->origin().device)
      .text("heap " + std::to_string(heap) + (isLocal ? " (device memory)" : " (host memory)"))
      .text("B")
      .text(gpu.pciAddress.empty() ? gpu.uuid : gpu.pciAddress)
      .number(0)
      .namedAttribute("budget", AttributeType::kUnsigned)
      .number(budgetOf(heap));
  device_->process().bus().define(device_->origin(), record);
}

uint64_t DeviceMemory::counterOf(uint32_t heap) const {
  return kFirstCounter + uint64_t{device_->origin().device} * VK_MAX_MEMORY_HEAPS + heap;
}

// Asking is slow on some drivers, so it is done once for each heap.
VkDeviceSize DeviceMemory::budgetOf(uint32_t heap) const {
  const DeviceHandles& handles = device_->handles();
  const auto ask = lookUp<PFN_vkGetPhysicalDeviceMemoryProperties2>(
      handles.getInstanceProcAddr, handles.instance,
      {handles.vulkan11 ? "vkGetPhysicalDeviceMemoryProperties2"
                        : "vkGetPhysicalDeviceMemoryProperties2KHR"});
  auto budget = structure<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  auto all =
      structure<VkPhysicalDeviceMemoryProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
  all.pNext = &budget;
  if (hasBudget_ && ask != nullptr) ask(handles.physicalDevice, &all);
  return budget.heapBudget[heap] != 0 ? budget.heapBudget[heap] : properties_.memoryHeaps[heap].size;
}

}  // namespace gpu_tracer::layer
