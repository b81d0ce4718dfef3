#pragma once

#include "counters/sensors.h"
#include "vulkan/device.h"

namespace gpu_tracer {

// Asks the driver, so the instance must be alive.
counters::GpuIdentity identifyGpu(const DeviceHandles& handles, const std::string& name);

}  // namespace gpu_tracer
