#pragma once

#include "trace/format.h"

namespace gpu_tracer {

// The record that introduces this process. Arguments often hold keys and passwords, so it has only the
// program and its script, and no host's name, unless `gpu-tracer run` has asked for more.
Bytes processRecord();

}  // namespace gpu_tracer
