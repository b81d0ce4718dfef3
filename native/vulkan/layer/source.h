#pragma once

#include <memory>

#include "session/source.h"
#include "vulkan/device.h"

namespace gpu_tracer::layer {

// The source that sees every Vulkan call of the process, from inside the loader.
Source& source();

// Null unless the layer traces this device.
std::shared_ptr<Device> findTracedDevice(VkDevice device);
// Records a session's zones in the command buffers that the layer sees. `device` is the one device that the
// session traces, or 0 for all.
std::unique_ptr<SourceConnection> makeRecorder(uint32_t device);

// The layer counts these, so that a tracer can explain a trace with nothing in it.
void noteInstanceCreated();
void noteDeviceCreated(bool wanted);

}  // namespace gpu_tracer::layer
