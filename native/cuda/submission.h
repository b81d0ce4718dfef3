#pragma once

#include "cuda/stream.h"

namespace gpu_tracer::cuda {

// Appends the records of a launch to `out`, and sorts its work. `streamEndNs` is when the work before it in
// its stream ended. Returns the same for the next launch.
uint64_t encodeSubmission(ProcessState& process, Launch& launch, uint64_t streamEndNs, Bytes& out);

// Appends a record that counts zones which have neither a time nor a place.
void putUntimedWork(Bytes& out, DropReason reason, uint64_t count);

}  // namespace gpu_tracer::cuda
