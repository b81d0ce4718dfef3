#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace gpu_tracer {

// The thread that collects and writes while the program does other things, so that a program that never calls
// collect(), or is killed, still leaves its trace. It starts when it is first needed, and sleeps when idle.
//
// Owned by the runtime. Any thread.
class Collector {
 public:
  // `pass` does one round, and returns whether work is still in flight.
  explicit Collector(std::function<bool()> pass) : pass_(std::move(pass)) {}

  // There is something to do. While the thread is awake, this is one atomic exchange.
  void wake();
  // Returns when the thread has ended. It does not start again.
  void stop();

 private:
  enum class State : uint8_t { kAsleep, kPolling, kWanted };

  void loop();

  const std::function<bool()> pass_;
  std::atomic<State> state_{State::kAsleep};
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace gpu_tracer
