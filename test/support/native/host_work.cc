// A Vulkan program whose threads leave the GPU idle in known ways: host_work_client alone|turns|sandboxed
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iterator>
#include <thread>

#include "recorder.h"

namespace client {
namespace {

constexpr int kSteps = 10;
constexpr int kCrunchMs = 30;
constexpr int kSleepMs = 20;

double ThreadCpuMs() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

// It goes by the thread's CPU clock, so it runs for as long however busy the machine is.
[[gnu::noinline]] void Crunch(int ms) {
  volatile uint32_t state = 1;
  for (const double end = ThreadCpuMs() + ms; ThreadCpuMs() < end;) {
    for (int i = 0; i < 50'000; ++i) state = state * 1664525 + 1013904223;
  }
}

void Alone(Recorder& recorder) {
  for (int i = 0; i < kSteps; ++i) {
    recorder.Round();
    Crunch(kCrunchMs);
    std::this_thread::sleep_for(std::chrono::milliseconds(kSleepMs));
  }
  recorder.Round();
}

// Each of two threads sleeps while the other takes its step.
void Turns(Recorder& recorder) {
  std::mutex mutex;
  std::condition_variable changed;
  int step = 0;
  const auto take_turns = [&](int first) {
    std::unique_lock lock(mutex);
    for (int own = first; own < 2 + kSteps; own += 2) {
      changed.wait(lock, [&] { return step == own; });
      if (own >= 2) Crunch(kCrunchMs);
      recorder.Round();
      ++step;
      changed.notify_all();
    }
  };
  std::thread other(take_turns, 1);
  take_turns(0);
  other.join();
}

// From now on, perf_event_open() ends the process, as it does in a service under systemd's SystemCallFilter.
void Sandbox() {
  sock_filter rules[] = {
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_perf_event_open},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_KILL_PROCESS},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  };
  const sock_fprog program{std::size(rules), rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    std::abort();
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  const std::string mode = argc == 2 ? argv[1] : "";
  if (mode != "alone" && mode != "turns" && mode != "sandboxed") {
    (void)std::fputs("usage: host_work_client alone|turns|sandboxed\n", stderr);
    return 2;
  }
  if (mode == "sandboxed") client::Sandbox();
  client::Gpu gpu;
  client::Recorder recorder(gpu, "step");
  (mode == "turns" ? client::Turns : client::Alone)(recorder);
  std::printf("{\"crunchedMs\": %d, \"sleptMs\": %d}\n", client::kSteps * client::kCrunchMs,
              mode == "turns" ? 0 : client::kSteps * client::kSleepMs);
  return 0;
}
