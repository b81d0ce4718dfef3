#pragma once

#include <cstdint>

namespace gpu_tracer {

// Where a record comes from. With all members zero it concerns the whole process, and every reader gets it.
struct Origin {
  uint32_t device = 0;
  // A source found the device by itself, and sees all its work. Otherwise the program handed it to a tracer.
  bool automatic = false;
  // Windows and frame marks go only to the readers of the session that made them.
  uint32_t session = 0;
};

// Which records a reader gets, and so which devices a session traces.
struct Scope {
  // 0 for `gpu-tracer run`, which gets everything.
  uint32_t session = 0;
  // The one device of the session, or 0 for all automatic devices.
  uint32_t device = 0;

  bool includes(const Origin& origin) const {
    if (session == 0) return true;
    if (origin.session != 0) return origin.session == session;
    return origin.device == 0 || (device != 0 ? origin.device == device : origin.automatic);
  }
};

}  // namespace gpu_tracer
