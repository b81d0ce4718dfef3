#pragma once

#include <shared_mutex>

namespace gpu_tracer {

// Use this in place of std::shared_mutex. MinGW's sets itself up when it is first locked. If two threads do
// that at once, one of them goes on without the lock. So this one is locked once before it is shared.
class SharedMutex : public std::shared_mutex {
#ifdef __MINGW32__
 public:
  SharedMutex() {
    lock();
    unlock();
  }
#endif
};

}  // namespace gpu_tracer
