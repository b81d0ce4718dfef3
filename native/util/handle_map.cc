#include "util/handle_map.h"

#include "platform/platform.h"

namespace gpu_tracer {

std::mutex& handleMapMutex() {
  static std::mutex& mutex = *[] {
    const auto unlock = [] { handleMapMutex().unlock(); };
    platform::onFork([] { handleMapMutex().lock(); }, unlock, unlock);
    return new std::mutex;
  }();
  return mutex;
}

}  // namespace gpu_tracer
