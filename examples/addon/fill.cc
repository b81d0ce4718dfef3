// An addon with a Vulkan device and threads of its own, whose zones arrive in the program's tracer.

#include <gpu_tracer.h>
#include <napi.h>

#include <mutex>
#include <thread>
#include <vector>

namespace {

constexpr VkDeviceSize kPartBytes = 1 << 16;
constexpr uint32_t kParts = 4;

template <typename Struct>
Struct structure(VkStructureType type) {
  Struct result{};
  result.sType = type;
  return result;
}

void check(VkResult result) {
  if (result < VK_SUCCESS) Napi::Error::Fatal("fill", "A Vulkan call failed.");
}

struct Gpu {
  Gpu() {
    const auto instanceInfo = structure<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    check(vkCreateInstance(&instanceInfo, nullptr, &instance));
    uint32_t count = 1;
    check(vkEnumeratePhysicalDevices(instance, &count, &physicalDevice));
    const float priority = 1;
    const VkDeviceQueueCreateInfo queueInfo{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    auto deviceInfo = structure<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    deviceInfo.queueCreateInfoCount = 1;
    deviceInfo.pQueueCreateInfos = &queueInfo;
    check(vkCreateDevice(physicalDevice, &deviceInfo, nullptr, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);

    auto bufferInfo = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    bufferInfo.size = kParts * kPartBytes;
    bufferInfo.usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    check(vkCreateBuffer(device, &bufferInfo, nullptr, &buffer));
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    VkMemoryAllocateInfo memoryInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, 0};
    while ((needs.memoryTypeBits >> memoryInfo.memoryTypeIndex & 1) == 0) memoryInfo.memoryTypeIndex++;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    check(vkAllocateMemory(device, &memoryInfo, nullptr, &memory));
    check(vkBindBufferMemory(device, buffer, memory, 0));
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physicalDevice = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  std::mutex queueMutex;
  VkBuffer buffer = VK_NULL_HANDLE;
};

// Made on first use, so that a tracer can come before it.
Gpu& gpu() {
  static Gpu instance;
  return instance;
}

// This is all that tracing adds to recording.
void record(GpuTracer* tracer, VkCommandBuffer commands, VkDeviceSize offset) {
  GPU_TRACER_ZONE(tracer, commands, "fill part");
  vkCmdFillBuffer(commands, gpu().buffer, offset, 1024, 1);
  {
    GPU_TRACER_ZONE(tracer, commands, "zero the rest");
    vkCmdFillBuffer(commands, gpu().buffer, offset + 1024, kPartBytes - 1024, 0);
  }
}

void fillPart(GpuTracer* tracer, uint32_t part) {
  const auto poolInfo = structure<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  auto allocation = structure<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  check(vkCreateCommandPool(gpu().device, &poolInfo, nullptr, &allocation.commandPool));
  allocation.commandBufferCount = 1;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(gpu().device, &allocation, &commands));
  const auto beginInfo = structure<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  check(vkBeginCommandBuffer(commands, &beginInfo));
  record(tracer, commands, part * kPartBytes);
  check(vkEndCommandBuffer(commands));

  // A tracer with the option `vulkan` must be told of each submit, and of each buffer that goes.
  auto batch = structure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  batch.commandBufferCount = 1;
  batch.pCommandBuffers = &commands;
  const auto submit = [](void* context) {
    return vkQueueSubmit(gpu().queue, 1, static_cast<VkSubmitInfo*>(context), VK_NULL_HANDLE);
  };
  {
    const std::lock_guard lock(gpu().queueMutex);
    check(gpuTracerSubmit(tracer, gpu().queue, &commands, 1, submit, &batch));
    check(vkQueueWaitIdle(gpu().queue));
  }
  gpuTracerDiscard(tracer, commands);
  vkDestroyCommandPool(gpu().device, allocation.commandPool, nullptr);
}

// fill(tracer.nativeHandle()) fills a buffer, a part on each of four threads.
void fill(const Napi::CallbackInfo& info) {
  GpuTracer* tracer = info[0].IsExternal() ? info[0].As<Napi::External<GpuTracer>>().Data() : nullptr;
  std::vector<std::thread> threads;
  threads.reserve(kParts);
  for (uint32_t part = 0; part < kParts; part++) threads.emplace_back(fillPart, tracer, part);
  for (std::thread& thread : threads) thread.join();
  gpuTracerFrame(tracer);
}

// What the option `vulkan` needs.
Napi::Value handles(const Napi::CallbackInfo& info) {
  Napi::Object result = Napi::Object::New(info.Env());
  result["instance"] = Napi::External<void>::New(info.Env(), gpu().instance);
  result["physicalDevice"] = Napi::External<void>::New(info.Env(), gpu().physicalDevice);
  result["device"] = Napi::External<void>::New(info.Env(), gpu().device);
  result["queue"] = Napi::External<void>::New(info.Env(), gpu().queue);
  return result;
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports["fill"] = Napi::Function::New<fill>(env);
  exports["handles"] = Napi::Function::New<handles>(env);
  return exports;
}

}  // namespace

NODE_API_MODULE(fill, initialize)
