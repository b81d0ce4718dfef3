// CUPTI serves one profiler in a process. So that one inside the program still works, its calls of CUPTI come
// here, and it gets its callbacks and records through the tracer's subscription.

#pragma once

#include "cuda/activity_buffers.h"

namespace gpu_tracer::cuda {

// The arguments must never be destroyed. Call it once in a process.
void redirectGuestCalls(const Cupti& cupti, Switches& switches, GuestRecords& records,
                        ActivityBuffers& buffers);
// Lets later calls reach CUPTI again, unless the program has a profiler already. Returns whether it did.
bool restoreGuestCalls();
// Passes one of CUPTI's callbacks on.
void callGuest(Domain domain, uint32_t id, const void* data);

}  // namespace gpu_tracer::cuda
