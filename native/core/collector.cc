#include "core/collector.h"

#include <chrono>

#include "platform/platform.h"

namespace gpu_tracer {
namespace {

constexpr std::chrono::milliseconds kInterval{5};
// It polls on for this many rounds after the last work, so that a program that submits each frame never pays
// for waking it.
constexpr int kIdleRounds = 20;

}  // namespace

void Collector::wake() {
  if (state_.exchange(State::kWanted) != State::kAsleep) return;
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable() && !stopped_) thread_ = platform::startThread("gpu-tracer", [this] { loop(); });
  changed_.notify_one();
}

void Collector::stop() {
  std::thread thread;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    thread.swap(thread_);
  }
  changed_.notify_one();
  if (thread.joinable()) thread.join();
}

void Collector::loop() {
  std::unique_lock lock(mutex_);
  for (int idle = 0; !changed_.wait_for(lock, kInterval, [this] { return stopped_; });) {
    const bool wanted = state_.exchange(State::kPolling) == State::kWanted;
    lock.unlock();
    const bool busy = pass_();
    lock.lock();
    idle = wanted || busy ? 0 : idle + 1;
    State polling = State::kPolling;
    if (idle >= kIdleRounds && state_.compare_exchange_strong(polling, State::kAsleep)) {
      changed_.wait(lock, [this] { return stopped_ || state_ != State::kAsleep; });
    }
  }
}

}  // namespace gpu_tracer
