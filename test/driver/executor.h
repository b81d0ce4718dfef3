#pragma once

#include "objects.h"

namespace sim {

// The body of Queue::thread: runs the queue's batches in order until its device is destroyed.
//
// GPU time is computed, not measured, so a busy host cannot disturb it: a batch starts when it was submitted
// or unblocked, or when the one before it ended, and only work takes time. No effect is visible on the host
// before the moment at which it happened on the GPU.
void RunQueue(Queue* queue);

}  // namespace sim
