#pragma once

#include "session/addon_api.h"

namespace gpu_tracer {

// api::AddonCallers says what it does. It lives as long as the process.
api::AddonCallers& addonCallers();

}  // namespace gpu_tracer
