#pragma once

#include "vulkan/device.h"

namespace gpu_tracer::layer {

// Measures what a timestamp adds to a dispatch. It runs chains of tiny dispatches with and without
// timestamps between them, and waits for them, which takes a few milliseconds.
//
// The queue must be one that the program did not ask for. Call it before the program has the device, so that
// none of the program's work can disturb the measurement, or be delayed by it.
TimestampCost measureTimestampCost(const Device& device, uint32_t family, uint32_t queueIndex);

}  // namespace gpu_tracer::layer
