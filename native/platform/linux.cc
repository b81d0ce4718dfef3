#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::platform {
namespace {

template <clockid_t Clock>
uint64_t readClock() {
  timespec now{};
  clock_gettime(Clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

}  // namespace

uint64_t hostNs() { return readClock<CLOCK_MONOTONIC>(); }

const HostDomain* hostDomain(size_t index) {
  static constexpr std::array<HostDomain, 2> kDomains = {{
      {1, hostNs, 1.0},
      {2, readClock<CLOCK_MONOTONIC_RAW>, 1.0},
  }};
  return index < kDomains.size() ? &kDomains[index] : nullptr;
}

std::vector<std::string> commandWords() {
  const int file = ::open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::string line(8192, '\0');
  line.resize(static_cast<size_t>(std::max<ssize_t>(0, read(file, line.data(), line.size()))));
  ::close(file);
  line.erase(line.find_last_not_of('\0') + 1);
  std::vector<std::string> words;
  for (size_t at = 0; at < line.size(); at += words.back().size() + 1) words.emplace_back(&line[at]);
  return words;
}

uint64_t threadId() { return static_cast<uint64_t>(syscall(SYS_gettid)); }

bool isMainThread() { return threadId() == processId(); }

const char* loaderName() { return "libvulkan.so.1"; }

const char* nvmlName() { return "libnvidia-ml.so.1"; }

char**& environment() { return environ; }

std::vector<std::string> loadedLibraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* into) {
        static_cast<std::vector<std::string>*>(into)->emplace_back(info->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

bool openPipe(std::array<int, 2>& ends) { return pipe2(ends.data(), O_CLOEXEC) == 0; }

void nameThisThread(const char* name) { pthread_setname_np(pthread_self(), name); }

void onQuickExit(void (*handler)()) { static_cast<void>(std::at_quick_exit(handler)); }

}  // namespace gpu_tracer::platform
