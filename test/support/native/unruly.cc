// A Vulkan program that does to its process what a tracer might not expect: unruly_client HABIT
// It needs no shader, so it runs on any driver. POSIX only.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include "gpu.h"

namespace client {
namespace {

constexpr int kDescriptors = 1024;
// Long enough for the tracer's thread to collect and write.
constexpr useconds_t kPauseUs = 100'000;

void Require(bool holds) {
  if (!holds) std::abort();
}

std::unique_ptr<Gpu> Open(const void* features = nullptr) { return std::make_unique<Gpu>(1, features); }

// Submits one buffer that holds `labels` labels called "work", and waits for it.
void Work(Gpu& gpu, int labels = 1) {
  VkCommandPool pool = gpu.CreatePool();
  VkCommandBuffer buffer = gpu.Begin(pool);
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "work", {}};
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  for (int i = 0; i < labels; ++i) {
    gpu.CmdBeginDebugUtilsLabelEXT(buffer, &label);
    gpu.CmdResetQueryPool(buffer, gpu.queries, 0, 1);
    gpu.CmdPipelineBarrier(buffer, kStage, kStage, 0, 0, nullptr, 0, nullptr, 0, nullptr);
    gpu.CmdEndDebugUtilsLabelEXT(buffer);
  }
  Check(gpu.EndCommandBuffer(buffer));
  gpu.Submit(0, buffer, VK_NULL_HANDLE);
  Check(gpu.DeviceWaitIdle(gpu.device));
  gpu.DestroyCommandPool(gpu.device, pool, nullptr);
}

// As a daemon does. Then nearly every number from `first` to `end` stands for the file own.txt.
void TakeDescriptors(int first, int end = kDescriptors) {
  for (int descriptor = first; descriptor < end; ++descriptor) close(descriptor);
  const int own = open("own.txt", O_RDWR | O_CREAT | O_TRUNC, 0644);
  Require(write(own, "mine\n", 5) == 5);
  for (int descriptor = first; descriptor < end - 8; ++descriptor) dup2(own, descriptor);
}

void WorkAround(void (*disturb)(), int labels_after = 1) {
  const auto gpu = Open();
  Work(*gpu);
  usleep(kPauseUs);
  disturb();
  Work(*gpu, labels_after);
  usleep(kPauseUs);
}

void RemoveTrace() {
  if (const char* trace = std::getenv("GPU_TRACER_RUN_TRACE")) Require(unlink(trace) == 0);
}

// Four threads create devices from one chain, which lies in read-only memory and leaves host query reset off.
void SharesFeatures() {
  struct Chain {
    VkPhysicalDeviceFeatures2 first;
    VkPhysicalDeviceHostQueryResetFeatures second;
  };
  void* page = mmap(nullptr, sizeof(Chain), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  auto* chain = new (page) Chain{};
  chain->first = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &chain->second, {}};
  chain->second.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES;
  Require(mprotect(page, sizeof(Chain), PROT_READ) == 0);
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread([chain] { Work(*Open(chain)); });
  for (std::thread& thread : threads) thread.join();
}

// The signal most likely finds the main thread inside the layer.
void ExitsInHandler() {
  static const auto* const gpu = new std::unique_ptr(Open());
  Work(**gpu);
  // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): the habit under test.
  static_cast<void>(std::signal(SIGALRM, [](int) { std::exit(3); }));
  ualarm(20'000, 0);
  for (;;) Work(**gpu, 100);
}

// The object is made before the tracer loads, so it is destroyed after the tracer's exit handler has run.
void WorksInDestructor() {
  struct Engine {
    ~Engine() { Work(*gpu); }
    std::unique_ptr<Gpu> gpu;
  };
  static Engine engine;
  engine.gpu = Open();
  Work(*engine.gpu);
}

void EndsMainThread() {
  Work(*Open());
  pthread_exit(nullptr);
}

// Leaves the device open, with its work not yet collected.
Gpu& WorkAndStayOpen() {
  static Gpu* const gpu = Open().release();
  Work(*gpu);
  return *gpu;
}

const std::map<std::string, void (*)()>& Habits() {
  static const std::map<std::string, void (*)()> habits = {
      {"takes-descriptors", [] { WorkAround([] { TakeDescriptors(3); }); }},
      {"takes-descriptors-and-grows", [] { WorkAround([] { TakeDescriptors(3); }, 50'000); }},
      {"takes-low-descriptors-and-grows", [] { WorkAround([] { TakeDescriptors(3, 64); }, 50'000); }},
      {"takes-descriptors-and-trace", [] { WorkAround([] { RemoveTrace(), TakeDescriptors(3); }); }},
      {"takes-stderr-and-trace", [] { WorkAround([] { RemoveTrace(), TakeDescriptors(2); }); }},
      {"clears-environment", [] { WorkAround([] { Require(clearenv() == 0 && chdir("/") == 0); }); }},
      {"shares-features", SharesFeatures},
      {"exits-in-handler", ExitsInHandler},
      {"works-in-destructor", WorksInDestructor},
      {"leaves-device-open", [] { WorkAndStayOpen().DestroyInstanceAlone(), usleep(kPauseUs); }},
      {"quick-exits", [] { WorkAndStayOpen(), std::quick_exit(3); }},
      {"ends-main-thread", EndsMainThread},
      {"lists-descriptors", [] { WorkAround([] { execlp("ls", "ls", "/proc/self/fd", nullptr); }); }},
  };
  return habits;
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  const auto habit = client::Habits().find(argc == 2 ? argv[1] : "");
  if (habit == client::Habits().end()) {
    (void)std::fputs("usage: unruly_client HABIT\n", stderr);
    return 2;
  }
  habit->second();
  return 0;
}
