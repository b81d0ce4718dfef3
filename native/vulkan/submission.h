#pragma once

#include <memory>
#include <vector>

#include "vulkan/execution.h"
#include "vulkan/submit_resources.h"

namespace gpu_tracer {

// One batch of command buffers, from its submit until its zones are in the stream. Owned by a flight.
struct Submission {
  // Its place among all the submissions of the process, by which windows and frames know it.
  uint64_t sequence = 0;
  Detail detail = Detail::kZones;
  // In the order in which they start: a primary buffer, then the secondaries that it executes.
  std::vector<std::unique_ptr<Execution>> executions;
  // Zones after the first this many are dropped.
  uint32_t zones = 0;

  // Whether it is a zone itself. If so its first run encloses it, or it has a bracket, or a reason why not.
  bool hasOwnZone = false;
  bool enclosed = false;
  std::shared_ptr<const TimestampPair> timestampPair;
  std::unique_ptr<Execution> pairExecution;
  DropReason pairUntimedReason = DropReason::kNone;

  // Timestamps of ours between its command buffers. Each has its place among `runs`.
  struct Inserted {
    // The index in the batch of the buffer that it follows.
    uint32_t after;
    std::shared_ptr<const SingleTimestamp> buffer;
  };
  std::vector<Inserted> timestamps;
};

struct SubmissionContext {
  uint32_t queue;
  uint32_t validBits;
  NameId name;
  uint64_t submitNs;
  uint64_t completeNs;
  // Events past this many bytes go into a further record.
  size_t maxRecordBytes;
};

// Appends the records of a submission whose runs have all been read or forfeited.
void encodeSubmission(const Submission& submission, const SubmissionContext& context, Bytes& out);

}  // namespace gpu_tracer
