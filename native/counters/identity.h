#pragma once

#include "core/device.h"
#include "counters/source.h"

namespace gpu_tracer::counters {

// Asks the driver, so the instance must be alive.
GpuIdentity identify(const DeviceHandles& handles);

}  // namespace gpu_tracer::counters
