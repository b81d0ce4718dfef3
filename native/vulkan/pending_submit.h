#pragma once

#include <memory>
#include <vector>

#include "session/model_runs.h"
#include "vulkan/submission.h"

namespace gpu_tracer {

// A new name for a zone, which is known only once it is clear which buffers are submitted together.
struct Rename {
  const Recording* recording;
  size_t event;
  NameId name;
};

// What the caller knows of one batch (a VkSubmitInfo) that it is about to submit.
struct BatchPlan {
  struct Buffer {
    std::shared_ptr<Recording> recording;
    // Its position among all the batch's command buffers.
    uint32_t index;
    // It ends with a deferred timestamp, and Vulkan allows one right after it.
    bool wantsTimestamp;
  };

  // Its primary command buffers, in order. Those that hold no events are left out.
  std::vector<Buffer> buffers;
  std::vector<Rename> renames;
  // It is a single command buffer that has a timestamp at each end, so it needs no TimestampPair.
  bool enclosed = false;
  // Why no command buffers may be added to the batch, or kNone if they may.
  DropReason cannotAddBuffers = DropReason::kNone;
};

// One call of vkQueueSubmit, from just before the call until its zones are published. Queue::prepare() makes
// it. The caller adds to its own work `resets`, each submission's timestamp buffers, `copy` and `fence`. Then
// Queue::commit() takes it back.
struct PendingSubmit {
  template <typename Visit>
  void forEachExecution(Visit visit) {
    for (Submission& submission : submissions) {
      if (submission.pairExecution) visit(*submission.pairExecution);
      for (const auto& execution : submission.executions) visit(*execution);
    }
  }
  // Reads the results that are still unread. The work must have finished.
  void read() {
    const QueryResult* results = copy ? copy->buffer.results() : nullptr;
    forEachExecution([&results](Execution& execution) {
      if (results != nullptr && execution.copied) {
        results = execution.read(results);
      } else {
        execution.read();
      }
    });
  }
  // Marks the zones whose results are still unread as untimed.
  void discardResults(DropReason reason) {
    forEachExecution([reason](Execution& execution) { execution.discardResults(reason); });
  }

  // One for each plan.
  std::vector<Submission> submissions;
  // If not null, this must run before all the batches.
  std::shared_ptr<const VkCommandBuffer> resets;
  // If not null, this must run after all the batches.
  std::shared_ptr<const ResultCopy> copy;
  // If not null, this must be the fence of the submit.
  std::shared_ptr<const Fence> fence;

  // The run of a model that it is part of, or null.
  std::shared_ptr<ModelRuns::Run> run;
  uint64_t submitNs = 0;
  uint32_t zones = 0;
  // The program's submit failed, so nothing of it ran.
  bool failed = false;
  // The records of the queue labels that began or ended after it. They are published right after its own.
  Bytes labelsAfter;
};

}  // namespace gpu_tracer
