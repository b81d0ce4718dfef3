// A host clock that a test can move forward, so that it need not sleep. This is a library of its own, for
// LD_PRELOAD on Linux. Node, the tracer and the simulated driver then all read the same, advanced time.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <ctime>

#include "platform.h"

namespace {

constexpr int64_t kNsPerSecond = 1'000'000'000;

std::atomic<int64_t> skipped_ns{0};

bool IsMonotonic(clockid_t clock) {
  return clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE;
}

timespec Add(const timespec& time, int64_t ns) {
  const int64_t sum = time.tv_sec * kNsPerSecond + time.tv_nsec + ns;
  return sum < 0 ? timespec{} : timespec{sum / kNsPerSecond, sum % kNsPerSecond};
}

// The C library's version of a function that this library replaces.
template <typename Function>
Function* Original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// Moves the monotonic clocks forward. Any thread may call it.
SIM_EXPORT void simSkipTime(int64_t ns) { skipped_ns += ns; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.

SIM_EXPORT int clock_gettime(clockid_t clock, timespec* now) noexcept {
  static auto* const original = Original<int(clockid_t, timespec*)>("clock_gettime");
  const int result = original(clock, now);
  if (result == 0 && IsMonotonic(clock)) *now = Add(*now, skipped_ns);
  return result;
}

// std::condition_variable computes its deadline from the advanced clock, and the kernel compares it with the
// real one. Without this, each timed wait would be longer by all the time that has been skipped.
SIM_EXPORT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                                      const timespec* deadline) {
  static auto* const original =
      Original<int(pthread_cond_t*, pthread_mutex_t*, clockid_t, const timespec*)>("pthread_cond_clockwait");
  const timespec real_deadline = IsMonotonic(clock) ? Add(*deadline, -skipped_ns) : *deadline;
  return original(condition, mutex, clock, &real_deadline);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
