#pragma once

#include <memory>
#include <vector>

#include "vulkan/submission.h"

namespace gpu_tracer {

// A zone whose name depends on what its buffer is submitted with.
struct Rename {
  const Recording* recording;
  size_t event;
  NameId name;
};

// What the caller knows of a batch that it is about to submit.
struct BatchPlan {
  struct Buffer {
    std::shared_ptr<Recording> recording;
    // Among all the batch's command buffers.
    uint32_t index;
    // Its last events wait for a timestamp, and Vulkan allows one right after it.
    bool wantsTimestamp;
  };

  // Its primary command buffers, in order. Those with nothing of ours are left out.
  std::vector<Buffer> buffers;
  std::vector<Rename> renames;
  // It is one command buffer, whose own timestamps enclose it.
  bool enclosed = false;
  // Why no command buffers may be added to it, if they may not.
  DropReason closed = DropReason::kNone;
};

// One call of vkQueueSubmit, from just before it until its zones are in the stream. The queue prepares it;
// the caller adds `resets`, each submission's bracket and timestamps, `copy` and `fence` to its own work;
// then the queue owns it.
struct PendingSubmit {
  template <typename Visit>
  void forEachExecution(Visit visit) {
    for (Submission& submission : submissions) {
      if (submission.pairExecution) visit(*submission.pairExecution);
      for (const auto& execution : submission.executions) visit(*execution);
    }
  }
  // Fetches the results that have not been. The work must have finished.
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
  // Gives up the results that have not been read.
  void discardResults(DropReason reason) {
    forEachExecution([reason](Execution& execution) { execution.discardResults(reason); });
  }

  // One for each plan.
  std::vector<Submission> submissions;
  // If not null, it must run before the rest.
  std::shared_ptr<const VkCommandBuffer> resets;
  // If not null, it must run after them.
  std::shared_ptr<const ResultCopy> copy;
  // If not null, it must signal after the rest.
  std::shared_ptr<const Fence> fence;

  uint64_t submitNs = 0;
  uint32_t zones = 0;
  // The program's submit failed, so nothing of it ran.
  bool failed = false;
  // Records that follow its own in the stream.
  Bytes labelsAfter;
};

}  // namespace gpu_tracer
