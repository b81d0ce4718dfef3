#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace gpu_tracer {

// The thread that reads finished work and writes the trace files. Because of it, a program that never calls
// collect(), or is killed, still leaves its trace. It starts when it is needed and sleeps when idle. It ends
// when no device is left, because it would otherwise keep alive a process whose main thread has called
// pthread_exit().
//
// Owned by the ProcessState, which is never destroyed. Any thread.
class Collector {
 public:
  enum class Activity : uint8_t { kWorkInFlight, kIdle, kNoDevices };

  // The thread calls `pass` every few milliseconds, and `lastPass` once when it is stopped.
  Collector(std::function<Activity()> pass, std::function<void()> lastPass)
      : pass_(std::move(pass)), lastPass_(std::move(lastPass)) {}

  // Tells the thread that there is something to do. While it is awake, this costs one atomic exchange.
  void wake();
  // Runs the last pass and waits for it. The thread never starts again. This takes no lock, and gives up
  // after some seconds, because a signal handler may call exit() while its own thread holds a lock that the
  // pass needs.
  void stop();

 private:
  enum class State : uint8_t { kAsleep, kPolling, kWanted };

  void loop();
  void doLastPass();

  const std::function<Activity()> pass_;
  const std::function<void()> lastPass_;
  std::atomic<State> state_{State::kAsleep};
  std::atomic<bool> running_{false};
  std::atomic<bool> stopping_{false};
  std::atomic<bool> lastPassBegun_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace gpu_tracer
