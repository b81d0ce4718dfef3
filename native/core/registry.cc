#include "core/registry.h"

#include "platform/platform.h"

namespace gpu_tracer {

std::mutex& registryMutex() {
  static std::mutex& mutex = *[] {
    const auto unlock = [] { registryMutex().unlock(); };
    platform::onFork([] { registryMutex().lock(); }, unlock, unlock);
    return new std::mutex;
  }();
  return mutex;
}

}  // namespace gpu_tracer
