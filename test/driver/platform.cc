#include "platform.h"

#include <vulkan/vulkan_core.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <pthread.h>

#include <ctime>
#endif

namespace sim {
namespace {
constexpr int64_t kNsPerSecond = 1'000'000'000;
const char kAddressInLibrary = 0;
}  // namespace

#ifdef _WIN32

namespace {
int64_t CounterFrequency() {
  LARGE_INTEGER frequency;
  QueryPerformanceFrequency(&frequency);
  return frequency.QuadPart;
}
}  // namespace

int64_t HostNowNs() {
  LARGE_INTEGER counter;
  QueryPerformanceCounter(&counter);
  const int64_t frequency = CounterFrequency();
  return counter.QuadPart / frequency * kNsPerSecond +
         counter.QuadPart % frequency * kNsPerSecond / frequency;
}

uint64_t HostDomainValue(int /*domain*/, int64_t host_ns) {
  const int64_t frequency = CounterFrequency();
  return host_ns / kNsPerSecond * frequency + host_ns % kNsPerSecond * frequency / kNsPerSecond;
}

int NativeHostDomain() { return VK_TIME_DOMAIN_QUERY_PERFORMANCE_COUNTER_EXT; }

void PinLibrary() {
  HMODULE module = nullptr;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &kAddressInLibrary, &module);
}

void OnFork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

#else

namespace {
int64_t ReadClock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kNsPerSecond + now.tv_nsec;
}

// MONOTONIC_RAW less MONOTONIC, from the tightest of a few tries so that a preemption cannot spoil it.
int64_t RawOffsetNs() {
  int64_t tightest = INT64_MAX;
  int64_t offset = 0;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const int64_t before = HostNowNs();
    const int64_t raw = ReadClock(CLOCK_MONOTONIC_RAW);
    const int64_t width = HostNowNs() - before;
    if (width < tightest) {
      tightest = width;
      offset = raw - before - width / 2;
    }
  }
  return offset;
}
}  // namespace

int64_t HostNowNs() { return ReadClock(CLOCK_MONOTONIC); }

uint64_t HostDomainValue(int domain, int64_t host_ns) {
  return domain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT ? host_ns + RawOffsetNs() : host_ns;
}

int NativeHostDomain() { return VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT; }

void PinLibrary() {
  Dl_info info{};
  if (dladdr(&kAddressInLibrary, &info) != 0) dlopen(info.dli_fname, RTLD_NOW | RTLD_NODELETE);
}

void OnFork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

#endif

}  // namespace sim
