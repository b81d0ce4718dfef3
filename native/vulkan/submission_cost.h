#pragma once

#include "vulkan/tick_range.h"

namespace gpu_tracer {

// What it cost to trace one submission, and how much work that was for.
struct SubmissionCost {
  // What goes into its record.
  CostAttributes written;
  // The part of `written.timestamps` that it has only because buffers were chosen to be timed in detail.
  uint32_t chosenTimestamps = 0;
  // The zones in those buffers, and in all that might have been chosen.
  uint32_t chosenZones = 0;
  uint32_t candidateZones = 0;
};

// What is known or assumed of a queue's timestamps. The last two are as in TimestampCost.
struct QueueTiming {
  TickMath tickMath;
  double nsPerTick;
  double timestampNs;
  double latencyNs;
};

// All the submission's results must have been read or discarded.
SubmissionCost costOf(const Submission& submission, const QueueTiming& timing);

}  // namespace gpu_tracer
