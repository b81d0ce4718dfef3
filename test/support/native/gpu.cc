#include "gpu.h"

#include <cstdio>
#include <cstdlib>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace client {
namespace {

PFN_vkGetInstanceProcAddr OpenLoader() {
#ifdef _WIN32
  const auto entry = GetProcAddress(LoadLibraryA("vulkan-1.dll"), "vkGetInstanceProcAddr");
#else
  void* library = dlopen("libvulkan.so.1", RTLD_NOW);
  void* entry = library == nullptr ? nullptr : dlsym(library, "vkGetInstanceProcAddr");
#endif
  if (entry == nullptr) {
    (void)std::fputs("There is no Vulkan loader.\n", stderr);
    std::abort();
  }
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

#define CLIENT_LOOK_UP(name) reinterpret_cast<PFN_vk##name>(LookUp("vk" #name))

}  // namespace

void Check(VkResult result) {
  if (result == VK_SUCCESS) return;
  (void)std::fprintf(stderr, "Vulkan returned %d.\n", result);
  std::abort();
}

PFN_vkVoidFunction Gpu::LookUp(const char* name) const {
  static const PFN_vkGetInstanceProcAddr get = OpenLoader();
  return get(instance_, name);
}

Gpu::Gpu(uint32_t queues, const void* features, const std::vector<const char*>& extensions) {
  VkApplicationInfo application{};
  application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
  application.apiVersion = VK_API_VERSION_1_2;
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo instance_info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
  Check(CLIENT_LOOK_UP(CreateInstance)(&instance_info, nullptr, &instance_));

  uint32_t count = 1;
  const VkResult listed = CLIENT_LOOK_UP(EnumeratePhysicalDevices)(instance_, &count, &physical);
  if (listed != VK_INCOMPLETE) Check(listed);
  const std::array<float, kQueues> priorities{};
  const VkDeviceQueueCreateInfo queue_info{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, queues, priorities.data()};
  VkDeviceCreateInfo device_info{};
  device_info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
  device_info.pNext = features;
  device_info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  device_info.ppEnabledExtensionNames = extensions.data();
  device_info.queueCreateInfoCount = 1;
  device_info.pQueueCreateInfos = &queue_info;
  Check(CLIENT_LOOK_UP(CreateDevice)(physical, &device_info, nullptr, &device));

#define CLIENT_LOAD(name) name = CLIENT_LOOK_UP(name);
  CLIENT_DEVICE_COMMANDS(CLIENT_LOAD)
  for (uint32_t i = 0; i < queues; ++i) GetDeviceQueue(device, 0, i, &queues_[i]);
  const VkQueryPoolCreateInfo pool_info{
      VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 1, 0};
  Check(CreateQueryPool(device, &pool_info, nullptr, &queries));
}

Gpu::~Gpu() {
  DestroyQueryPool(device, queries, nullptr);
  DestroyDevice(device, nullptr);
  DestroyInstanceAlone();
}

void Gpu::DestroyInstanceAlone() { CLIENT_LOOK_UP(DestroyInstance)(instance_, nullptr); }

VkCommandPool Gpu::CreatePool() const {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, 0};
  VkCommandPool pool = VK_NULL_HANDLE;
  Check(CreateCommandPool(device, &info, nullptr, &pool));
  return pool;
}

VkCommandBuffer Gpu::Begin(VkCommandPool pool, VkCommandBufferLevel level,
                           VkCommandBufferUsageFlags usage) const {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool, level,
                                         1};
  VkCommandBuffer buffer = VK_NULL_HANDLE;
  Check(AllocateCommandBuffers(device, &info, &buffer));
  VkCommandBufferInheritanceInfo inheritance{};
  inheritance.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO;
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage,
                                       &inheritance};
  Check(BeginCommandBuffer(buffer, &begin));
  return buffer;
}

VkPipeline Gpu::CreatePipeline(const std::string& name) const {
  const uint32_t header[] = {0x07230203, 0x00010000, 0, 1, 0};
  const VkShaderModuleCreateInfo module_info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                             sizeof header, header};
  VkShaderModule module = VK_NULL_HANDLE;
  Check(CreateShaderModule(device, &module_info, nullptr, &module));
  const VkPipelineShaderStageCreateInfo stage{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                              nullptr,
                                              0,
                                              VK_SHADER_STAGE_COMPUTE_BIT,
                                              module,
                                              "main",
                                              nullptr};
  const VkComputePipelineCreateInfo info{
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stage, VK_NULL_HANDLE, VK_NULL_HANDLE, 0};
  VkPipeline pipeline = VK_NULL_HANDLE;
  Check(CreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  DestroyShaderModule(device, module, nullptr);
  NamePipeline(pipeline, name);
  return pipeline;
}

void Gpu::NamePipeline(VkPipeline pipeline, const std::string& name) const {
  const VkDebugUtilsObjectNameInfoEXT naming{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                             VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(pipeline),
                                             name.c_str()};
  Check(SetDebugUtilsObjectNameEXT(device, &naming));
}

void Gpu::Submit(uint32_t queue, VkCommandBuffer buffer, VkFence fence) {
  const VkSubmitInfo info{
      VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &buffer, 0, nullptr};
  const std::lock_guard<std::mutex> lock(queue_mutexes_[queue]);
  Check(QueueSubmit(queues_[queue], 1, &info, fence));
}

}  // namespace client
