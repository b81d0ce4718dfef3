#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "vulkan/fence.h"
#include "vulkan/recording.h"
#include "vulkan/result_buffer.h"

namespace gpu_tracer {

// Two command buffers with one timestamp each, which go before and after the program's. They are recorded
// once and reused.
struct TimestampPair {
  VkCommandBuffer before = VK_NULL_HANDLE;
  VkCommandBuffer after = VK_NULL_HANDLE;
  // Query 0 is in `before`, and query 1 in `after`.
  std::shared_ptr<Recording> recording;
};

// A command buffer with one timestamp, which goes between two of the program's. It is recorded once and
// reused.
struct SingleTimestamp {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  std::shared_ptr<Recording> recording;
};

// A command buffer that copies a submit's results, and the memory that it copies them to.
struct ResultCopy {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  ResultBuffer buffer;
};

// The Vulkan objects that the tracer adds to a queue's submits. They are made on demand and reused. Each take
// function returns null if the driver cannot make the object. The object becomes free again when the last
// shared_ptr to it is gone.
//
// Owned by the Queue, which outlives those pointers. Only the thread that submits may take an object. Any
// thread may release one.
class SubmitResources {
 public:
  SubmitResources(std::shared_ptr<QueryPools> pools, uint32_t family);

  // The fence is unsignalled.
  std::shared_ptr<const Fence> takeFence();
  std::shared_ptr<const TimestampPair> takeTimestampPair();
  std::shared_ptr<const SingleTimestamp> takeTimestamp();
  // A command buffer that resets the ranges.
  std::shared_ptr<const VkCommandBuffer> takeResets(const std::vector<QueryRange>& ranges);
  // `allWritten` is as for ResultBuffer::recordCopy().
  std::shared_ptr<const ResultCopy> takeResultCopy(const std::vector<QueryRange>& ranges, bool allWritten);
  // Allocates a few command buffers for resets in advance. If one could not be had at a submit, timestamps
  // that are already recorded would be written to queries that were not reset.
  void preallocateResets();
  // Allocates the first memory for copies in advance, because lavapipe cannot always allocate later.
  void preallocateResultCopy();

  // Destroys the objects. None may be held or in flight.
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
