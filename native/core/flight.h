#pragma once

#include <memory>
#include <vector>

#include "core/submission.h"

namespace gpu_tracer {

// What the caller knows of a batch that it is about to submit.
struct BatchPlan {
  // Of its primary command buffers, in order. Those with nothing of ours are left out.
  std::vector<std::shared_ptr<Recording>> recordings;
  // It is one command buffer, whose own timestamps enclose it.
  bool enclosed = false;
  // Why no command buffers may be added to it, if they may not.
  DropReason closed = DropReason::kNone;
};

// One call of vkQueueSubmit, from just before it until its zones are in the stream. The queue prepares it;
// the caller adds `resets`, each submission's bracket, `copy` and `fence` to its own work; then the queue
// owns it.
struct Flight {
  template <typename Visit>
  void forEachRun(Visit visit) {
    for (Submission& submission : submissions) {
      if (submission.bracketRun) visit(*submission.bracketRun);
      for (const auto& run : submission.runs) visit(*run);
    }
  }
  // Fetches the results that have not been. The work must have finished.
  void read() {
    if (!copy) return forEachRun([](Run& run) { run.read(); });
    const QueryResult* results = copy->buffer.results();
    forEachRun([&results](Run& run) { results = run.read(results); });
  }
  // Gives up the results that have not been read.
  void forfeit(DropReason reason) {
    forEachRun([reason](Run& run) { run.forfeit(reason); });
  }

  // One for each plan.
  std::vector<Submission> submissions;
  // If not null, it must run before the rest.
  std::shared_ptr<const VkCommandBuffer> resets;
  // If not null, it must run after them.
  std::shared_ptr<const Copy> copy;
  // If not null, it must signal after the rest.
  std::shared_ptr<const Fence> fence;

  uint64_t submitNs = 0;
  uint32_t zones = 0;
  // The program's submit failed, so nothing of it ran.
  bool failed = false;
  // Records that follow its own in the stream.
  Bytes trailer;
};

}  // namespace gpu_tracer
