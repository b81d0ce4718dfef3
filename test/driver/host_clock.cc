// A host clock that a test controls, so that it need neither sleep nor depend on the machine's speed. This is
// a library of its own, for LD_PRELOAD on Linux. Node, the tracer and the simulated driver then all read the
// same time.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <ctime>

#include "platform.h"

namespace {

constexpr int64_t kNsPerSecond = 1'000'000'000;

std::atomic<int64_t> skipped_ns{0};
// Once it is not 0, this takes the place of the real clock.
std::atomic<int64_t> stepped_ns{0};
thread_local int64_t step_ns = 0;
thread_local int64_t pinned_ns = 0;

bool IsMonotonic(clockid_t clock) {
  return clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE;
}

int64_t ToNs(const timespec& time) { return time.tv_sec * kNsPerSecond + time.tv_nsec; }
timespec ToTime(int64_t ns) { return ns < 0 ? timespec{} : timespec{ns / kNsPerSecond, ns % kNsPerSecond}; }

// The C library's version of a function that this library replaces.
template <typename Function>
Function* Original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int ReadRealClock(clockid_t clock, timespec* now) {
  static auto* const original = Original<int(clockid_t, timespec*)>("clock_gettime");
  return original(clock, now);
}

int64_t RealNs() {
  timespec now{};
  ReadRealClock(CLOCK_MONOTONIC, &now);
  return ToNs(now);
}

// How far the monotonic clocks are from the real ones.
int64_t OffsetNs() { return skipped_ns + (stepped_ns != 0 ? stepped_ns - RealNs() : 0); }

}  // namespace

// Moves the monotonic clocks forward. Any thread may call it.
SIM_EXPORT void simSkipTime(int64_t ns) { skipped_ns += ns; }

// From now on, the monotonic clocks stand still but for `ns` each time that this thread reads one.
SIM_EXPORT void simStepTime(int64_t ns) {
  stepped_ns = RealNs();
  step_ns = ns;
}

// This thread alone reads `ns` from the monotonic clocks, until it calls this with 0.
SIM_EXPORT void simPinTime(int64_t ns) { pinned_ns = ns; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.

SIM_EXPORT int clock_gettime(clockid_t clock, timespec* now) noexcept {
  const int result = ReadRealClock(clock, now);
  if (result != 0 || !IsMonotonic(clock)) return result;
  const int64_t ns = stepped_ns != 0 ? stepped_ns += step_ns : ToNs(*now);
  *now = ToTime(pinned_ns != 0 ? pinned_ns : ns + skipped_ns);
  return 0;
}

// std::condition_variable computes its deadline from the advanced clock, and the kernel compares it with the
// real one. Without this, each timed wait would be longer by all the time that has been skipped.
SIM_EXPORT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                                      const timespec* deadline) {
  static auto* const original =
      Original<int(pthread_cond_t*, pthread_mutex_t*, clockid_t, const timespec*)>("pthread_cond_clockwait");
  const timespec real_deadline = IsMonotonic(clock) ? ToTime(ToNs(*deadline) - OffsetNs()) : *deadline;
  return original(condition, mutex, clock, &real_deadline);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
