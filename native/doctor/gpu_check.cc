#include "doctor/gpu_check.h"

#include "platform/platform.h"

#define GPU_TRACER_VK(name) command<PFN_vk##name>("vk" #name)
#define GPU_TRACER_CHECKED(name, ...) check("vk" #name, GPU_TRACER_VK(name)(__VA_ARGS__))

namespace gpu_tracer::doctor {
namespace {

// Enough for the fastest GPU to take several ticks of the slowest clock.
constexpr VkDeviceSize kFillBytes = 4 << 20;
constexpr VkQueueFlags kCanFill = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;

void check(const char* name, VkResult result) {
  if (result < VK_SUCCESS)
    throw std::runtime_error(std::string(name) + " returned " + std::to_string(result));
}

template <typename Item, typename List>
std::vector<Item> enumerate(List list) {
  uint32_t count = 0;
  list(&count, nullptr);
  std::vector<Item> items(count);
  list(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace

template <typename Pfn>
Pfn GpuCheck::command(const char* name) const {
  const auto found = lookUp<Pfn>(getProcAddr_, instance_, {name});
  if (found == nullptr) throw std::runtime_error(std::string("the loader lacks ") + name);
  return found;
}

GpuCheck::GpuCheck() {
  std::string cause = "the loader lacks vkGetInstanceProcAddr";
  void* loader = platform::loadLibrary(platform::loaderName(), cause);
  void* symbol = loader != nullptr ? platform::findSymbol(loader, "vkGetInstanceProcAddr") : nullptr;
  if (symbol == nullptr) throw std::runtime_error(cause);
  getProcAddr_ = reinterpret_cast<PFN_vkGetInstanceProcAddr>(symbol);
  GPU_TRACER_CHECKED(EnumerateInstanceVersion, &loaderVersion_);

  auto application = structure<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = structure<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  // Without this the loader hides drivers that sit on another API, such as MoltenVK.
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  const auto listExtensions = [&](uint32_t* count, VkExtensionProperties* out) {
    GPU_TRACER_CHECKED(EnumerateInstanceExtensionProperties, nullptr, count, out);
  };
  for (const auto& extension : enumerate<VkExtensionProperties>(listExtensions)) {
    if (std::string(extension.extensionName) != portability) continue;
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &portability;
  }
  GPU_TRACER_CHECKED(CreateInstance, &info, nullptr, &instance_);

  const auto listGpus = [&](uint32_t* count, VkPhysicalDevice* out) {
    GPU_TRACER_CHECKED(EnumeratePhysicalDevices, instance_, count, out);
  };
  for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>(listGpus)) gpus_.push_back(describe(handle));
}

Gpu GpuCheck::describe(VkPhysicalDevice handle) const {
  Gpu gpu{};
  gpu.handle = handle;
  GPU_TRACER_VK(GetPhysicalDeviceProperties)(handle, &gpu.properties);
  gpu.families = enumerate<VkQueueFamilyProperties>([&](uint32_t* count, VkQueueFamilyProperties* out) {
    GPU_TRACER_VK(GetPhysicalDeviceQueueFamilyProperties)(handle, count, out);
  });
  const auto listExtensions = [&](uint32_t* count, VkExtensionProperties* out) {
    GPU_TRACER_CHECKED(EnumerateDeviceExtensionProperties, handle, nullptr, count, out);
  };
  for (const auto& each : enumerate<VkExtensionProperties>(listExtensions))
    gpu.extensions.emplace_back(each.extensionName);

  if (gpu.properties.apiVersion < VK_API_VERSION_1_2) return gpu;
  auto driver =
      structure<VkPhysicalDeviceDriverProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
  auto all = structure<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  all.pNext = &driver;
  GPU_TRACER_VK(GetPhysicalDeviceProperties2)(handle, &all);
  if (driver.driverName[0] != '\0') gpu.driver = std::string(driver.driverName) + " " + driver.driverInfo;
  return gpu;
}

std::vector<Trial> GpuCheck::exercise(const Gpu& gpu) const {
  std::vector<Trial> trials;
  for (uint32_t family = 0; family < gpu.families.size(); family++) {
    if ((gpu.families[family].queueFlags & kCanFill) != 0) trials.push_back({family, 0, 0});
  }
  VkDevice device = createDevice(gpu, trials);
  VkBuffer buffer = createBuffer(device);
  for (Trial& trial : trials) fill(device, buffer, trial);
  return trials;
}

VkDevice GpuCheck::createDevice(const Gpu& gpu, const std::vector<Trial>& trials) const {
  const float priority = 1;
  std::vector<VkDeviceQueueCreateInfo> queues;
  queues.reserve(trials.size());
  for (const Trial& trial : trials)
    queues.push_back({VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, trial.family, 1, &priority});
  auto info = structure<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  info.queueCreateInfoCount = static_cast<uint32_t>(queues.size());
  info.pQueueCreateInfos = queues.data();
  VkDevice device = VK_NULL_HANDLE;
  GPU_TRACER_CHECKED(CreateDevice, gpu.handle, &info, nullptr, &device);
  return device;
}

VkBuffer GpuCheck::createBuffer(VkDevice device) const {
  auto info = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = kFillBytes;
  info.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  VkBuffer buffer = VK_NULL_HANDLE;
  GPU_TRACER_CHECKED(CreateBuffer, device, &info, nullptr, &buffer);
  VkMemoryRequirements needs{};
  GPU_TRACER_VK(GetBufferMemoryRequirements)(device, buffer, &needs);
  auto allocation = structure<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  allocation.allocationSize = needs.size;
  while ((needs.memoryTypeBits >> allocation.memoryTypeIndex & 1) == 0) allocation.memoryTypeIndex++;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  GPU_TRACER_CHECKED(AllocateMemory, device, &allocation, nullptr, &memory);
  GPU_TRACER_CHECKED(BindBufferMemory, device, buffer, memory, 0);
  return buffer;
}

void GpuCheck::fill(VkDevice device, VkBuffer buffer, Trial& trial) const {
  const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                         trial.family};
  auto allocation = structure<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  allocation.commandBufferCount = 1;
  GPU_TRACER_CHECKED(CreateCommandPool, device, &poolInfo, nullptr, &allocation.commandPool);
  VkCommandBuffer commands = VK_NULL_HANDLE;
  GPU_TRACER_CHECKED(AllocateCommandBuffers, device, &allocation, &commands);
  const auto begin = structure<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  GPU_TRACER_CHECKED(BeginCommandBuffer, commands, &begin);
  GPU_TRACER_VK(CmdFillBuffer)(commands, buffer, 0, kFillBytes, 1);
  GPU_TRACER_CHECKED(EndCommandBuffer, commands);

  VkQueue queue = VK_NULL_HANDLE;
  GPU_TRACER_VK(GetDeviceQueue)(device, trial.family, 0, &queue);
  auto batch = structure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  batch.commandBufferCount = 1;
  batch.pCommandBuffers = &commands;
  trial.beforeNs = platform::hostNs();
  GPU_TRACER_CHECKED(QueueSubmit, queue, 1, &batch, VK_NULL_HANDLE);
  GPU_TRACER_CHECKED(QueueWaitIdle, queue);
  trial.afterNs = platform::hostNs();
}

}  // namespace gpu_tracer::doctor
