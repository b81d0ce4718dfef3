#include "session/collector.h"

#include <chrono>

#include "platform/platform.h"

namespace gpu_tracer {
namespace {

constexpr std::chrono::milliseconds kInterval{5};
// The thread keeps polling for this many rounds after the last work, so that a program that submits in each
// frame never pays for waking it.
constexpr int kIdleRounds = 20;
constexpr std::chrono::seconds kStopTimeout{5};
constexpr std::chrono::microseconds kStopPoll{100};

}  // namespace

void Collector::wake() {
  if (state_.exchange(State::kWanted) != State::kAsleep) return;
  const std::lock_guard lock(mutex_);
  if (!running_ && !stopping_) {
    std::thread thread = platform::startThread("gpu-tracer", [this] { loop(); });
    running_ = thread.joinable();
    if (thread.joinable()) thread.detach();
  }
  changed_.notify_one();
}

void Collector::stop() {
  if (stopping_.exchange(true)) return;
  const auto deadline = std::chrono::steady_clock::now() + kStopTimeout;
  while (running_) {
    if (std::chrono::steady_clock::now() > deadline) return;
    // This does not hold the lock, so the thread may miss a notification. Hence it is repeated.
    changed_.notify_one();
    std::this_thread::sleep_for(kStopPoll);
  }
  doLastPass();
}

void Collector::loop() {
  std::unique_lock lock(mutex_);
  for (int idle = 0; !changed_.wait_for(lock, kInterval, [this] { return stopping_.load(); });) {
    const bool wanted = state_.exchange(State::kPolling) == State::kWanted;
    lock.unlock();
    const Activity activity = pass_();
    lock.lock();
    idle = wanted || activity == Activity::kWorkInFlight ? 0 : idle + 1;
    State polling = State::kPolling;
    if (idle < kIdleRounds || !state_.compare_exchange_strong(polling, State::kAsleep)) continue;
    if (activity == Activity::kNoDevices) {
      running_ = false;
      return;
    }
    changed_.wait(lock, [this] { return stopping_ || state_ != State::kAsleep; });
  }
  lock.unlock();
  doLastPass();
  running_ = false;
}

void Collector::doLastPass() {
  if (!lastPassBegun_.exchange(true)) lastPass_();
}

}  // namespace gpu_tracer
