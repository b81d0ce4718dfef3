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
#include <string>
#include <vector>

#include "trace/record_bus.h"
#include "vulkan/pending_submit.h"

namespace gpu_tracer {

class Device;

inline bool resetsByCommand(const VkQueueFamilyProperties& family) {
  return (family.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
}

// The work in flight on one VkQueue. A queue finishes its work in order, so its flights retire in order; no
// queue waits for another, and a buffer that is never submitted is never here.
//
// Owned by the device. The submitting calls are for one thread at a time, as the VkQueue is; the rest for
// any.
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

  // Submitting. Each recording's last run must have finished; see settle().
  std::unique_ptr<PendingSubmit> prepare(const std::vector<BatchPlan>& plans, Detail detail,
                                         std::shared_ptr<const Fence> borrowed = nullptr);
  // Takes the flight once the caller has submitted it. `fenced`: its fence was submitted too.
  void commit(std::unique_ptr<PendingSubmit> submit, VkResult result, bool fenced);
  // For a caller that cannot know whether a recording still runs: makes it safe to submit it here, or says
  // no.
  bool prepareResubmit(const std::vector<std::shared_ptr<Recording>>& recordings);
  void label(bool begins, NameId name);

  // Publishes the flights that have finished. Returns whether any are left.
  bool collect();
  // The fence that signals when the submissions before `sequence` have finished; null if none is in flight.
  std::shared_ptr<const Fence> fenceBefore(uint64_t sequence);
  // The fence of the last flight that holds this recording; null if none does.
  std::shared_ptr<const Fence> fenceAfter(const Recording& recording);
  uint32_t pendingZones() const { return pendingZones_; }

  // Counts what is in flight as dropped. Returns false if there was anything.
  bool abandon();
  void destroy();

 private:
  void addExecutions(Submission& submission, const BatchPlan& plan);
  void addExecution(Submission& submission, const std::shared_ptr<Recording>& recording);
  void addTimestampPair(Submission& submission, DropReason closed);
  void addCopy(PendingSubmit& submit);
  void reset(PendingSubmit& submit);
  PendingSubmit* oldest();
  void encode(const PendingSubmit& submit, uint64_t completeNs);
  // With `loss` set, its results are given up and not read.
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

  // Of the submitting thread.
  int64_t openZones_ = 0;
  bool nextResetByCommand_ = false;

  // Held while flights retire, and so across calls to the driver. Never needed to submit.
  std::mutex collectMutex_;
  Bytes encoded_;
  // Flights that retired with no sign that they had finished. Their queries are held until a later one does.
  std::vector<std::unique_ptr<PendingSubmit>> maybeStillRunning_;

  std::mutex pendingMutex_;
  std::deque<std::unique_ptr<PendingSubmit>> pending_;
  std::atomic<uint32_t> pendingZones_{0};
};

}  // namespace gpu_tracer
