#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace gpu_tracer {

// The thread that collects and writes while the program does other things, so that a program that never calls
// collect(), or is killed, still leaves its trace. It starts when it is needed, and sleeps when idle. It ends
// when no device is left, because a process whose main thread calls pthread_exit() lives as long as any
// other.
//
// Owned by the runtime, which is never destroyed. Any thread.
class Collector {
 public:
  enum class Activity : uint8_t { kWorkInFlight, kIdle, kNoDevices };

  // `pass` does one round. `lastPass` does the one for stop().
  Collector(std::function<Activity()> pass, std::function<void()> lastPass)
      : pass_(std::move(pass)), lastPass_(std::move(lastPass)) {}

  // There is something to do. While the thread is awake, this is one atomic exchange.
  void wake();
  // Has the last pass done, after which the thread does not start again. It takes no lock, and gives up after
  // some seconds: a signal handler may call exit() while its own thread holds a lock that the pass needs.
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
