#pragma once

#include <memory>
#include <vector>

#include "trace/names.h"
#include "trace/submission_writer.h"
#include "vulkan/execution.h"
#include "vulkan/submit_resources.h"

namespace gpu_tracer {

// One batch (a VkSubmitInfo), from its submit until its zones are published. Owned by a PendingSubmit.
struct Submission {
  // Its number among all the submissions of the process. Windows and frames refer to it by this.
  uint64_t sequence = 0;
  Detail detail = Detail::kZones;
  // In the order in which they start: a primary buffer, then the secondaries that it executes.
  std::vector<std::unique_ptr<Execution>> executions;
  // Zones after the first this many are dropped.
  uint32_t zones = 0;

  // Whether the submission's own start and end are wanted. If so, exactly one of these holds: its only buffer
  // has a timestamp at each end (`enclosed`), it has a pair of timestamp buffers around it, or there is a
  // reason why not.
  bool hasOwnZone = false;
  bool enclosed = false;
  std::shared_ptr<const TimestampPair> timestampPair;
  std::unique_ptr<Execution> pairExecution;
  DropReason pairUntimedReason = DropReason::kNone;

  // Timestamp buffers of ours that go between its command buffers. Each also has its place in `executions`.
  struct Inserted {
    // The index in the batch of the buffer that it follows.
    uint32_t after;
    std::shared_ptr<const SingleTimestamp> buffer;
  };
  std::vector<Inserted> timestamps;

  // Its `hostNs` is set at the submit, and the rest once it has finished.
  CostAttributes cost;
};

struct SubmissionContext {
  uint32_t queue;
  uint32_t validBits;
  Names& names;
  uint64_t submitNs;
  uint64_t completeNs;
  // Events past this many bytes go into a further record.
  size_t maxRecordBytes;
};

// Appends a submission's records. All its results must have been read or discarded.
void encodeSubmission(const Submission& submission, const SubmissionContext& context, Bytes& out);

}  // namespace gpu_tracer
