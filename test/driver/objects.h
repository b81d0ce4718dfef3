// The driver's Vulkan objects. Unless a type says otherwise, its Device owns it and any thread may use it
// while it holds Driver::mutex.
#pragma once

#include <vulkan/vk_icd.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "breach.h"

namespace sim {

struct Device;
struct CommandBuffer;

// The first member of every dispatchable object; the loader overwrites it.
struct LoaderSlot {
  uintptr_t value = ICD_LOADER_MAGIC;
};

// Owned by the program, from vkCreateInstance to vkDestroyInstance. Never changes, so any thread may read it.
struct Instance {
  struct Physical {
    LoaderSlot loader;
    Instance* instance = nullptr;
  };
  LoaderSlot loader;
  Physical physical;
  uint32_t api_version = VK_API_VERSION_1_0;
};

struct Query {
  enum class State : uint8_t { kNeverReset, kReset, kAvailable };
  State state = State::kNeverReset;
  // Submitted commands that name it and have not completed.
  uint32_t pending_uses = 0;
  uint64_t ticks = 0;
};

// Shared with the batches that name it.
struct QueryPool {
  std::vector<Query> queries;
};

// Only memory that is mapped has any words.
struct Memory {
  VkDeviceSize size = 0;
  std::vector<uint64_t> words;
};

struct Buffer {
  VkDeviceSize size = 0;
  std::shared_ptr<Memory> memory;
};

// Shared with the batch that signals it.
struct Fence {
  bool signalled = false;
  bool pending = false;
  int waiters = 0;
};

// Shared with the batches that name it. A binary semaphore holds 0 or 1.
struct Semaphore {
  bool timeline = false;
  uint64_t value = 0;
  int64_t signalled_ns = 0;
};

// A render pass: the view mask of each subpass.
struct RenderPass {
  std::vector<uint32_t> view_masks;
};

// A recorded command; plain data.
struct Command {
  enum class Type : uint8_t {
    kWork,
    kTimestamp,
    kResetQueries,
    kCopyQueries,
    kBarrier,
    kSuspend,
    kResume,
    kExecute
  };
  Type type = Type::kWork;
  // A query pool's or a secondary command buffer's handle; for work, its nanoseconds.
  uint64_t subject = 0;
  // The first query; for work, its tag.
  uint32_t first = 0;
  uint32_t count = 0;
  // Where a copy of queries puts each one's ticks and availability.
  uint64_t* destination = nullptr;
  bool waits = false;
};

// Shared with its command buffers. `users` needs no lock, and the rest never changes.
struct CommandPool {
  VkCommandPoolCreateFlags flags = 0;
  uint32_t family = 0;
  std::atomic<int> users{0};
};

// Shared with the batches that run it. While it records, the recording thread uses it without the mutex.
struct CommandBuffer {
  enum class State : uint8_t { kInitial, kRecording, kExecutable, kSpent };
  // Where recording stands in a render pass.
  struct Pass {
    bool active = false;
    bool secondaries_only = false;
    bool suspends = false;
    uint32_t subpass = 0;
    std::vector<uint32_t> view_masks;
  };

  LoaderSlot loader;
  Device* device = nullptr;
  std::shared_ptr<CommandPool> pool;
  bool secondary = false;
  State state = State::kInitial;
  VkCommandBufferUsageFlags usage = 0;
  Pass pass;
  bool in_video_coding = false;
  bool in_per_tile_execution = false;
  // A query that spans the whole buffer has ended, so nothing may follow.
  bool performance_query_ended = false;
  std::vector<Command> commands;
  uint32_t pending_runs = 0;
};

// One VkSubmitInfo with its secondaries flattened. Owned by its Queue.
struct Batch {
  struct Step {
    Command command;
    QueryPool* pool = nullptr;
  };
  using SemaphoreValues = std::vector<std::pair<std::shared_ptr<Semaphore>, uint64_t>>;

  int64_t submit_ns = 0;
  SemaphoreValues waits;
  SemaphoreValues signals;
  std::vector<Step> steps;
  std::vector<std::shared_ptr<CommandBuffer>> buffers;
  std::vector<std::shared_ptr<QueryPool>> pools;
  std::shared_ptr<Fence> fence;
};

// `users` needs no lock. `thread` runs the batches; it starts with the first of them.
struct Queue {
  LoaderSlot loader;
  Device* device = nullptr;
  uint32_t family = 0;
  uint32_t index = 0;
  // Its place among all the hardware's queues, in family order.
  int64_t number = 0;
  std::atomic<int> users{0};
  std::deque<Batch> batches;
  int64_t busy_until_ns = 0;
  std::thread thread;
};

// The live objects of one type, by handle. Handles are never reused, so a stale one is always noticed.
template <typename Object>
class Table {
 public:
  void Add(uint64_t handle, std::shared_ptr<Object> object) { objects_[handle] = std::move(object); }
  void Remove(uint64_t handle) { objects_.erase(handle); }

  // Reports a breach and returns null if there is none.
  std::shared_ptr<Object> Find(uint64_t handle, const char* rule) const {
    const auto found = objects_.find(handle);
    return Require(found != objects_.end(), rule) ? found->second : nullptr;
  }

  const std::unordered_map<uint64_t, std::shared_ptr<Object>>& all() const { return objects_; }

 private:
  std::unordered_map<uint64_t, std::shared_ptr<Object>> objects_;
};

// Owned by Driver, which keeps it after vkDestroyDevice to notice later calls. The members above `destroyed`
// never change after creation and need no lock.
struct Device {
  LoaderSlot loader;
  uint32_t api_version = 0;
  std::set<std::string> extensions;
  bool host_query_reset = false;
  std::vector<VkQueueFamilyProperties> families;
  std::vector<std::unique_ptr<Queue>> queues;
  int forks_before = 0;

  std::atomic<bool> destroyed{false};
  // Notified whenever work is added or completed, or a semaphore or a setting changes.
  std::condition_variable changed;
  Table<QueryPool> query_pools;
  Table<Memory> memories;
  Table<Buffer> buffers;
  Table<Fence> fences;
  Table<Semaphore> semaphores;
  Table<RenderPass> render_passes;
  Table<CommandPool> command_pools;
  Table<CommandBuffer> command_buffers;
};

template <typename Handle>
uint64_t Id(Handle handle) {
  return reinterpret_cast<uint64_t>(handle);
}

inline Instance& From(VkInstance handle) { return *reinterpret_cast<Instance*>(handle); }
inline Instance& From(VkPhysicalDevice handle) {
  return *reinterpret_cast<Instance::Physical*>(handle)->instance;
}
inline Device& From(VkDevice handle) { return *reinterpret_cast<Device*>(handle); }
inline Queue& From(VkQueue handle) { return *reinterpret_cast<Queue*>(handle); }
inline CommandBuffer& From(VkCommandBuffer handle) { return *reinterpret_cast<CommandBuffer*>(handle); }

}  // namespace sim
