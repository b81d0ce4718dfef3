#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "vulkan/fence.h"
#include "vulkan/recording.h"
#include "vulkan/result_buffer.h"

namespace gpu_tracer {

// Two command buffers of one timestamp each, recorded once, that go before and after the program's own.
struct TimestampPair {
  VkCommandBuffer before = VK_NULL_HANDLE;
  VkCommandBuffer after = VK_NULL_HANDLE;
  // Query 0 is the first's, query 1 the second's.
  std::shared_ptr<Recording> recording;
};

// A command buffer of one timestamp, recorded once, that goes between two of the program's.
struct SingleTimestamp {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  std::shared_ptr<Recording> recording;
};

// A command buffer that copies a flight's results, and where it puts them.
struct ResultCopy {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  ResultBuffer buffer;
};

// The Vulkan objects that the tracer adds to a queue's submissions, made on demand and used again. Each is
// null if the driver cannot make one, and comes back when its last holder lets go.
//
// Owned by the queue, which outlives the holders. Only the thread that submits may take; any may let go.
class SubmitResources {
 public:
  SubmitResources(std::shared_ptr<QueryPools> pools, uint32_t family);

  // Unsignalled.
  std::shared_ptr<const Fence> takeFence();
  std::shared_ptr<const TimestampPair> takeTimestampPair();
  std::shared_ptr<const SingleTimestamp> takeTimestamp();
  // A command buffer that resets the ranges.
  std::shared_ptr<const VkCommandBuffer> takeResets(const std::vector<QueryRange>& ranges);
  std::shared_ptr<const ResultCopy> takeResultCopy(const std::vector<QueryRange>& ranges);
  // Makes a few command buffers for resets ahead of need. Without one, timestamps that are already recorded
  // would go into queries that were not reset.
  void preallocateResets();
  // Gets the first memory for copies, which lavapipe cannot always give later.
  void preallocateResultCopy();

  // Nothing may be held or in flight.
  void destroy();

 private:
  template <typename T>
  struct FreeList {
    std::vector<std::unique_ptr<T>> all;
    std::vector<T*> free;
  };

  template <typename T, typename Make>
  std::shared_ptr<T> take(FreeList<T>& list, Make make);
  bool allocate(VkCommandBuffer& commands);
  template <typename Body>
  bool record(VkCommandBuffer commands, Body body);

  std::shared_ptr<QueryPools> pools_;
  const DeviceTable& vk_;
  uint32_t family_;
  VkCommandPool commandPool_ = VK_NULL_HANDLE;
  std::mutex mutex_;
  FreeList<Fence> fences_;
  FreeList<TimestampPair> timestampPairs_;
  FreeList<SingleTimestamp> timestamps_;
  FreeList<VkCommandBuffer> resets_;
  FreeList<ResultCopy> copies_;
  ResultMemory resultMemory_;
};

}  // namespace gpu_tracer
