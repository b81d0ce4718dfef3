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

PFN_vkVoidFunction LookUp(VkInstance instance, const char* name) {
  static const PFN_vkGetInstanceProcAddr get = OpenLoader();
  return get(instance, name);
}

#define CLIENT_LOOK_UP(name) reinterpret_cast<PFN_vk##name>(LookUp(instance_, "vk" #name))

}  // namespace

void Check(VkResult result) {
  if (result == VK_SUCCESS) return;
  (void)std::fprintf(stderr, "Vulkan returned %d.\n", result);
  std::abort();
}

Gpu::Gpu() {
  VkApplicationInfo application{};
  application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
  application.apiVersion = VK_API_VERSION_1_1;
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo instance_info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
  Check(CLIENT_LOOK_UP(CreateInstance)(&instance_info, nullptr, &instance_));

  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  Check(CLIENT_LOOK_UP(EnumeratePhysicalDevices)(instance_, &count, &physical));
  const std::array<float, kQueues> priorities{};
  const VkDeviceQueueCreateInfo queue_info{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, kQueues, priorities.data()};
  VkDeviceCreateInfo device_info{};
  device_info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
  device_info.queueCreateInfoCount = 1;
  device_info.pQueueCreateInfos = &queue_info;
  Check(CLIENT_LOOK_UP(CreateDevice)(physical, &device_info, nullptr, &device));

#define CLIENT_LOAD(name) name = CLIENT_LOOK_UP(name);
  CLIENT_DEVICE_COMMANDS(CLIENT_LOAD)
  for (uint32_t i = 0; i < kQueues; ++i) GetDeviceQueue(device, 0, i, &queues_[i]);
}

Gpu::~Gpu() {
  DestroyDevice(device, nullptr);
  CLIENT_LOOK_UP(DestroyInstance)(instance_, nullptr);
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
  const VkDebugUtilsObjectNameInfoEXT naming{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                             VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(pipeline),
                                             name.c_str()};
  Check(SetDebugUtilsObjectNameEXT(device, &naming));
  return pipeline;
}

void Gpu::Submit(uint32_t queue, VkCommandBuffer buffer, VkFence fence) {
  const VkSubmitInfo info{
      VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &buffer, 0, nullptr};
  const std::lock_guard<std::mutex> lock(queue_mutexes_[queue]);
  Check(QueueSubmit(queues_[queue], 1, &info, fence));
}

}  // namespace client
