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

std::optional<uint64_t> readClock(clockid_t clock) {
  timespec now{};
  if (clock_gettime(clock, &now) != 0) return std::nullopt;
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

template <clockid_t Clock>
uint64_t readClock() {
  return readClock(Clock).value_or(0);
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

std::optional<uint64_t> threadCpuNs(uint64_t thread) {
  // This is the kernel's id of a thread's clock. pthread_getcpuclockid() gives the same, but must not be
  // asked about a thread that has ended.
  const auto clock = thread == 0 ? CLOCK_THREAD_CPUTIME_ID : static_cast<clockid_t>(~thread << 3 | 6);
  return readClock(clock);
}

bool readsOtherCpuClocks() { return true; }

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
