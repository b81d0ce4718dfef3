#include "gpu.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "work.spv.h"

#define BENCH_INSTANCE_COMMAND(command) \
  reinterpret_cast<PFN_##command>(getInstanceProcAddr(instance, #command))

namespace bench {
namespace {

void require(bool holds, const char* what) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "The benchmark needs %s.\n", what));
  std::exit(1);
}

void check(VkResult result) { require(result >= VK_SUCCESS, "every Vulkan call to succeed"); }

template <typename Struct>
Struct structure(VkStructureType type) {
  Struct result{};
  result.sType = type;
  return result;
}

}  // namespace

Gpu::Gpu() {
  createDevice();
  createKernel();
  auto pool = structure<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
  pool.queryType = VK_QUERY_TYPE_TIMESTAMP;
  pool.queryCount = kQueries;
  check(vkCreateQueryPool(device, &pool, nullptr, &queries_));
  vkResetQueryPool(device, queries_, 0, kQueries);
  const auto fence = structure<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
  check(vkCreateFence(device, &fence, nullptr, &fence_));
  periodic_ = {newCommandBuffer(), newCommandBuffer(), newCommandBuffer()};
}

void Gpu::createDevice() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  require(loader != nullptr, "the Vulkan loader");
  getInstanceProcAddr = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
  auto application = structure<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_2;
  auto instanceInfo = structure<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  instanceInfo.pApplicationInfo = &application;
  require(BENCH_INSTANCE_COMMAND(vkCreateInstance)(&instanceInfo, nullptr, &instance) == VK_SUCCESS,
          "a Vulkan driver");

  std::array<VkPhysicalDevice, 16> all{};
  uint32_t count = all.size();
  check(BENCH_INSTANCE_COMMAND(vkEnumeratePhysicalDevices)(instance, &count, all.data()));
  for (uint32_t i = 0; i < count && (physical == VK_NULL_HANDLE || isCpu); i++) {
    VkPhysicalDeviceProperties properties{};
    BENCH_INSTANCE_COMMAND(vkGetPhysicalDeviceProperties)(all[i], &properties);
    if (properties.apiVersion < VK_API_VERSION_1_2) continue;
    physical = all[i];
    name = properties.deviceName;
    isCpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    nsPerTick_ = properties.limits.timestampPeriod;
  }
  require(physical != VK_NULL_HANDLE, "a device with Vulkan 1.2");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkPhysicalDeviceHostQueryResetFeatures reset{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, nullptr, VK_TRUE};
  const char* calibration = "VK_EXT_calibrated_timestamps";
  const VkDeviceCreateInfo withCalibration{
      VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &reset, 0, 1, &queueInfo, 0, nullptr, 1, &calibration, nullptr};
  VkDeviceCreateInfo without = withCalibration;
  without.enabledExtensionCount = 0;
  const auto create = BENCH_INSTANCE_COMMAND(vkCreateDevice);
  calibrated = create(physical, &withCalibration, nullptr, &device) == VK_SUCCESS;
  if (!calibrated) check(create(physical, &without, nullptr, &device));

  getDeviceProcAddr = BENCH_INSTANCE_COMMAND(vkGetDeviceProcAddr);
#define BENCH_LOAD(command) \
  vk##command = reinterpret_cast<PFN_vk##command>(getDeviceProcAddr(device, "vk" #command));
  BENCH_COMMANDS(BENCH_LOAD)
#undef BENCH_LOAD
  vkGetDeviceQueue(device, 0, 0, &queue);
}

VkBuffer Gpu::createBuffer() {
  auto info = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = sizeof(uint32_t) << 16;
  info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  VkBuffer buffer = VK_NULL_HANDLE;
  check(vkCreateBuffer(device, &info, nullptr, &buffer));
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties offers{};
  BENCH_INSTANCE_COMMAND(vkGetPhysicalDeviceMemoryProperties)(physical, &offers);
  VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, 0};
  for (uint32_t& type = allocation.memoryTypeIndex; type + 1 < offers.memoryTypeCount; type++) {
    const bool local = (offers.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
    if (local && (needs.memoryTypeBits >> type & 1) != 0) break;
  }
  memoryBytes = offers.memoryHeaps[offers.memoryTypes[allocation.memoryTypeIndex].heapIndex].size;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  check(vkAllocateMemory(device, &allocation, nullptr, &memory));
  check(vkBindBufferMemory(device, buffer, memory, 0));
  return buffer;
}

void Gpu::createKernel() {
  constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorSetLayoutBinding binding{0, kStorage, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
  const VkDescriptorSetLayoutCreateInfo setInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                                0, 1, &binding};
  VkDescriptorSetLayout setLayout = VK_NULL_HANDLE;
  check(vkCreateDescriptorSetLayout(device, &setInfo, nullptr, &setLayout));
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
  const VkPipelineLayoutCreateInfo layoutInfo{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout, 1, &constants};
  check(vkCreatePipelineLayout(device, &layoutInfo, nullptr, &layout_));

  const VkShaderModuleCreateInfo moduleInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                            sizeof kWorkShader, kWorkShader};
  VkShaderModule module = VK_NULL_HANDLE;
  check(vkCreateShaderModule(device, &moduleInfo, nullptr, &module));
  auto pipelineInfo = structure<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  pipelineInfo.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                        nullptr,
                        0,
                        VK_SHADER_STAGE_COMPUTE_BIT,
                        module,
                        "main",
                        nullptr};
  pipelineInfo.layout = layout_;
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &pipelineInfo, nullptr, &pipeline_));

  const VkDescriptorPoolSize size{kStorage, 1};
  const VkDescriptorPoolCreateInfo poolInfo{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  VkDescriptorPool pool = VK_NULL_HANDLE;
  check(vkCreateDescriptorPool(device, &poolInfo, nullptr, &pool));
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool,
                                               1, &setLayout};
  check(vkAllocateDescriptorSets(device, &allocation, &descriptors_));
  const VkDescriptorBufferInfo buffer{createBuffer(), 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   nullptr,
                                   descriptors_,
                                   0,
                                   0,
                                   1,
                                   kStorage,
                                   nullptr,
                                   &buffer,
                                   nullptr};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

VkCommandBuffer Gpu::newCommandBuffer() const {
  const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                         VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, 0};
  auto info = structure<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  check(vkCreateCommandPool(device, &poolInfo, nullptr, &info.commandPool));
  info.commandBufferCount = 1;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device, &info, &commands));
  return commands;
}

void Gpu::begin(VkCommandBuffer commands) const {
  const auto info = structure<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  check(vkBeginCommandBuffer(commands, &info));
}

void Gpu::end(VkCommandBuffer commands) const { check(vkEndCommandBuffer(commands)); }

void Gpu::stamp(VkCommandBuffer commands, uint32_t query) const {
  vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_, query);
}

void Gpu::record(VkCommandBuffer commands, const Work& work) const {
  constexpr VkPipelineStageFlags kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                VK_ACCESS_SHADER_WRITE_BIT};
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &descriptors_, 0, nullptr);
  vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof work.rounds, &work.rounds);
  // Each of periodNs()'s buffers has a quarter of the queries, after the first quarter.
  const auto index = std::find(periodic_.begin(), periodic_.end(), commands) - periodic_.begin();
  uint32_t query = static_cast<uint32_t>(index + 1) * (kQueries / 4);
  for (uint32_t i = 0; i < work.dispatches; i++) {
    if (work.timestamps) stamp(commands, query++);
    vkCmdDispatch(commands, work.groups, 1, 1);
    if (work.timestamps) stamp(commands, query++);
    if (work.barriers)
      vkCmdPipelineBarrier(commands, kCompute, kCompute, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  }
}

void Gpu::submit(VkCommandBuffer commands, VkFence signal) const {
  auto info = structure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  check(vkQueueSubmit(queue, 1, &info, signal));
}

void Gpu::wait() const { check(vkQueueWaitIdle(queue)); }

void Gpu::submitAndWaitForFence(VkCommandBuffer commands) const {
  submit(commands, fence_);
  check(vkWaitForFences(device, 1, &fence_, VK_TRUE, UINT64_MAX));
  check(vkResetFences(device, 1, &fence_));
}

double Gpu::bareZonesNs(VkCommandBuffer commands, uint32_t zones) {
  const uint32_t count = 2 * zones;
  begin(commands);
  const double recordNs = elapsedNs([&] {
    for (uint32_t query = 0; query < count; query++) stamp(commands, query);
  });
  end(commands);
  submit(commands);
  wait();
  return recordNs + readAndResetNs(count);
}

double Gpu::bareTimedDispatchesNs(VkCommandBuffer commands, uint32_t dispatches) {
  begin(commands);
  const double recordNs = elapsedNs([&] {
    record(commands, {});
    for (uint32_t query = 0; query < dispatches; query++) {
      dispatch(commands);
      stamp(commands, query);
    }
    end(commands);
    submit(commands);
  });
  wait();
  return recordNs + readAndResetNs(dispatches);
}

double Gpu::readAndResetNs(uint32_t count) {
  return elapsedNs([&] {
    check(vkGetQueryPoolResults(device, queries_, 0, count, count * sizeof(uint64_t), ticks_.data(),
                                sizeof(uint64_t), VK_QUERY_RESULT_64_BIT));
    vkResetQueryPool(device, queries_, 0, count);
  });
}

double Gpu::periodNs(const Work& work) {
  require(!work.timestamps || 2 * work.dispatches <= kQueries / 4, "fewer dispatches");
  for (uint32_t i = 0; i < periodic_.size(); i++) {
    begin(periodic_[i]);
    stamp(periodic_[i], i);
    record(periodic_[i], work);
    end(periodic_[i]);
  }
  // The first keeps the GPU busy until the other two are submitted.
  for (VkCommandBuffer commands : periodic_) submit(commands);
  wait();
  check(vkGetQueryPoolResults(device, queries_, 0, 3, 3 * sizeof(uint64_t), ticks_.data(), sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT));
  vkResetQueryPool(device, queries_, 0, kQueries);
  return static_cast<double>(ticks_[2] - ticks_[1]) * nsPerTick_;
}

}  // namespace bench
