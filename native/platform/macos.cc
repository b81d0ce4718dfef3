#include <crt_externs.h>
#include <fcntl.h>
#include <mach-o/dyld.h>
#include <mach/mach_time.h>
#include <pthread.h>
#include <unistd.h>

#include <ctime>

#include "platform/code_sampler.h"
#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::platform {

uint64_t hostNs() {
  static const mach_timebase_info_data_t timebase = [] {
    mach_timebase_info_data_t found{};
    mach_timebase_info(&found);
    return found;
  }();
  return mach_continuous_time() * timebase.numer / timebase.denom;
}

// Vulkan has no time domain for the clock that Node uses on macOS. Without a domain, the GPU's clock is read
// between two readings of the host's, which is right whatever MoltenVK means by the domains that it offers.
const HostDomain* hostDomain(size_t /*index*/) { return nullptr; }

std::vector<std::string> commandWords() { return {*_NSGetArgv(), *_NSGetArgv() + *_NSGetArgc()}; }

uint64_t threadId() {
  uint64_t id = 0;
  pthread_threadid_np(nullptr, &id);
  return id;
}

std::optional<uint64_t> threadCpuNs(uint64_t thread) {
  const uint64_t ns = thread == 0 ? clock_gettime_nsec_np(CLOCK_THREAD_CPUTIME_ID) : 0;
  return ns != 0 ? std::optional(ns) : std::nullopt;
}

bool readsOtherCpuClocks() { return false; }

std::unique_ptr<CodeSampler> newCodeSampler() { return nullptr; }

bool isMainThread() { return pthread_main_np() != 0; }

const char* loaderName() { return "libvulkan.1.dylib"; }

const char* nvmlName() { return "libnvidia-ml.dylib"; }

char**& environment() { return *_NSGetEnviron(); }

std::vector<std::string> loadedLibraries() {
  std::vector<std::string> paths;
  for (uint32_t index = 0; const char* path = _dyld_get_image_name(index); index++) paths.emplace_back(path);
  return paths;
}

bool openPipe(std::array<int, 2>& ends) {
  if (pipe(ends.data()) != 0) return false;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return true;
}

void nameThisThread(const char* name) { pthread_setname_np(name); }

void onQuickExit(void (* /*handler*/)()) {}

}  // namespace gpu_tracer::platform
