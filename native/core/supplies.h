#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/fence.h"
#include "core/recording.h"
#include "core/result_buffer.h"

namespace gpu_tracer {

// Two command buffers of one timestamp each, recorded once, that go before and after the program's own.
struct Bracket {
  VkCommandBuffer before = VK_NULL_HANDLE;
  VkCommandBuffer after = VK_NULL_HANDLE;
  // Query 0 is the first's, query 1 the second's.
  std::shared_ptr<Recording> recording;
};

// A command buffer of one timestamp, recorded once, that goes between two of the program's.
struct LoneTimestamp {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  std::shared_ptr<Recording> recording;
};

// A command buffer that copies a flight's results, and where it puts them.
struct Copy {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  ResultBuffer buffer;
};

// The Vulkan objects that the tracer adds to a queue's submissions, made on demand and used again. Each is
// null if the driver cannot make one, and comes back when its last holder lets go.
//
// Owned by the queue, which outlives the holders. Only the thread that submits may take; any may let go.
class Supplies {
 public:
  Supplies(std::shared_ptr<QueryPools> pools, uint32_t family);

  // Unsignalled.
  std::shared_ptr<const Fence> takeFence();
  std::shared_ptr<const Bracket> takeBracket();
  std::shared_ptr<const LoneTimestamp> takeTimestamp();
  // A command buffer that resets the ranges.
  std::shared_ptr<const VkCommandBuffer> takeResets(const std::vector<QueryRange>& ranges);
  std::shared_ptr<const Copy> takeCopy(const std::vector<QueryRange>& ranges);
  // Makes a few command buffers for resets ahead of need. Without one, timestamps that are already recorded
  // would go into queries that were not reset.
  void stockResets();
  // Gets the first memory for copies, which lavapipe cannot always give later.
  void stockCopies();

  // Nothing may be held or in flight.
  void destroy();

 private:
  template <typename T>
  struct Shelf {
    std::vector<std::unique_ptr<T>> all;
    std::vector<T*> free;
  };

  template <typename T, typename Make>
  std::shared_ptr<T> take(Shelf<T>& shelf, Make make);
  bool allocate(VkCommandBuffer& commands);
  template <typename Body>
  bool record(VkCommandBuffer commands, Body body);

  std::shared_ptr<QueryPools> pools_;
  const DeviceTable& vk_;
  uint32_t family_;
  VkCommandPool commandPool_ = VK_NULL_HANDLE;
  std::mutex mutex_;
  Shelf<Fence> fences_;
  Shelf<Bracket> brackets_;
  Shelf<LoneTimestamp> timestamps_;
  Shelf<VkCommandBuffer> resets_;
  Shelf<Copy> copies_;
  ResultMemory resultMemory_;
};

}  // namespace gpu_tracer
