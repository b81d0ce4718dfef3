// A traced VkQueue. Both Vulkan sources wrap each of the program's submits like this:
//
//   pending = queue.prepare(plans, detail);              // resets the queries, and picks what to add
//   result = vkQueueSubmit(...);                         // the program's work, with what `pending` lists
//   queue.commit(std::move(pending), result, fenced);
//   queue.collect();                                     // later, on any thread: reads and publishes

#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "trace/record_bus.h"
#include "vulkan/pending_submit.h"

namespace gpu_tracer {

class Device;

inline bool resetsByCommand(const VkQueueFamilyProperties& family) {
  return (family.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
}

// What a timestamp adds to the time of a dispatch, in one queue family.
struct TimestampCost {
  std::optional<uint32_t> ns;
  // The time of a dispatch that does next to nothing, with its barrier. Work that overlaps hides this much.
  uint32_t latencyNs = 0;
  // Why the cost is unknown, as a clause.
  const char* cause = "it is measured only if the layer traces the device from the detail submit on";
};

// It keeps the queue's pending submits, and publishes them in the order in which they were submitted. No
// queue waits for another, and a buffer that is never submitted delays nothing.
//
// Owned by the Device. prepare(), commit(), prepareResubmit() and label() are for one thread at a time, as
// the VkQueue is. Any thread may call the rest.
class Queue {
 public:
  Queue(Device& device, uint32_t id, VkQueue handle, uint32_t family);

  uint32_t id() const { return id_; }
  VkQueue handle() const { return handle_; }
  uint32_t familyIndex() const { return familyIndex_; }
  // The query pools that no other queue takes from.
  const std::shared_ptr<QueryPools>& pools() const { return pools_; }
  ResetMethod resetMethod() const { return reset_; }
  // Publishes the queue under this name, made unique in the process.
  void setName(const std::string& wanted);

  // Each recording's last execution must have finished; see prepareResubmit(). `borrowed` is the program's
  // fence, if it may be used as ours.
  std::unique_ptr<PendingSubmit> prepare(const std::vector<BatchPlan>& plans, Detail detail,
                                         std::shared_ptr<const Fence> borrowed = nullptr);
  // Takes the submit back once the caller has called vkQueueSubmit. `fenced` says whether its fence was
  // submitted.
  void commit(std::unique_ptr<PendingSubmit> submit, VkResult result, bool fenced);
  // For a caller that cannot know whether these recordings are still running. Returns whether it is safe to
  // submit them to this queue. To make it safe, it may discard the results of an execution that is still
  // running here.
  bool prepareResubmit(const std::vector<std::shared_ptr<Recording>>& recordings);
  void label(bool begins, NameId name);

  // Publishes the submits that have finished. Returns whether any are still pending.
  bool collect();
  // The fence that signals when the submissions before `sequence` have finished; null if none is in flight.
  std::shared_ptr<const Fence> fenceBefore(uint64_t sequence);
  // The fence of the last pending submit that runs this recording; null if none does.
  std::shared_ptr<const Fence> fenceAfter(const Recording& recording);
  uint32_t pendingZones() const { return pendingZones_; }

  // Publishes every pending submit as untimed. Returns whether there were none.
  bool abandon();
  void destroy();

 private:
  void addExecutions(Submission& submission, const BatchPlan& plan);
  void addExecution(Submission& submission, const std::shared_ptr<Recording>& recording);
  void addTimestampPair(Submission& submission, DropReason cannotAddBuffers);
  void addCopy(PendingSubmit& submit);
  void reset(PendingSubmit& submit);
  PendingSubmit* oldest();
  // Works out what each submission cost, and tells the sampler.
  void account(PendingSubmit& submit);
  void encode(const PendingSubmit& submit, uint64_t completeNs);
  // Publishes the oldest submit and removes it. If there is an `untimedReason`, its results are not read.
  void publishResults(PendingSubmit& submit, DropReason untimedReason);

  Device& device_;
  const uint32_t id_;
  VkQueue handle_;
  const uint32_t familyIndex_;
  const VkQueueFamilyProperties family_;
  const ResetMethod reset_;
  std::string name_;
  const std::shared_ptr<QueryPools> pools_;
  SubmitResources resources_;

  // Only the submitting thread uses these two.
  int64_t openZones_ = 0;
  bool nextResetByCommand_ = false;

  // Held while results are read and published, and so across calls to the driver. A submit takes it only when
  // many zones are in flight.
  std::mutex collectMutex_;
  Bytes encoded_;
  // Submits that were published with no sign that they had finished. The GPU may still write their queries,
  // so they are kept until a later submit finishes.
  std::vector<std::unique_ptr<PendingSubmit>> maybeStillRunning_;

  std::mutex pendingMutex_;
  std::deque<std::unique_ptr<PendingSubmit>> pending_;
  std::atomic<uint32_t> pendingZones_{0};
};

}  // namespace gpu_tracer
