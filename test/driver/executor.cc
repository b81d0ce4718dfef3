#include "executor.h"

#include <algorithm>
#include <chrono>

#include "driver.h"

namespace sim {
namespace {

constexpr uint32_t kNvidia = 0x10de;

// Lives on its queue's thread, and holds Driver::mutex except while it waits.
class Executor {
 public:
  explicit Executor(Queue& queue) : queue_(queue), device_(*queue.device) {}

  void Run() {
    while (WaitUntilRunnable()) {
      const Batch& batch = queue_.batches.front();
      queue_.busy_until_ns = std::max({queue_.busy_until_ns, batch.submit_ns, state_.settings.start_at_ns});
      for (const auto& [semaphore, value] : batch.waits) {
        if (!semaphore->timeline) semaphore->value = 0;
      }
      for (const Batch::Step& step : batch.steps) Execute(step);
      CatchUp();
      Complete(batch);
      queue_.batches.pop_front();
      device_.changed.notify_all();
    }
  }

 private:
  bool Blocked(const Batch& batch) const {
    const Settings& settings = state_.settings;
    return settings.hold_all || settings.device_lost || settings.held_queues.count(queue_.number) != 0 ||
           std::any_of(batch.waits.begin(), batch.waits.end(),
                       [](const auto& wait) { return wait.first->value < wait.second; });
  }

  // False once the device is destroyed.
  bool WaitUntilRunnable() {
    device_.changed.wait(state_.lock, [&] { return device_.destroyed || !queue_.batches.empty(); });
    if (device_.destroyed) return false;
    const Batch& batch = queue_.batches.front();
    device_.changed.wait(state_.lock, [&] { return device_.destroyed || !Blocked(batch); });
    queue_.busy_until_ns = std::max(queue_.busy_until_ns, state_.settings.released_ns);
    for (const auto& wait : batch.waits) {
      queue_.busy_until_ns = std::max(queue_.busy_until_ns, wait.first->signalled_ns);
    }
    return !device_.destroyed;
  }

  // Lets the host's clock reach the GPU's.
  void CatchUp() {
    while (now_ns_ < queue_.busy_until_ns && !device_.destroyed) {
      now_ns_ = HostNowNs();
      if (now_ns_ < queue_.busy_until_ns) {
        device_.changed.wait_for(state_.lock, std::chrono::nanoseconds(queue_.busy_until_ns - now_ns_));
      }
    }
  }

  void Execute(const Batch::Step& step) {
    const Command& command = step.command;
    if (command.type == Command::Type::kWork) {
      DoWork(command);
      return;
    }
    if (command.type == Command::Type::kTimestamp) queue_.busy_until_ns += TimestampNs();
    CatchUp();
    Query* queries = &step.pool->queries[command.first];
    if (command.type == Command::Type::kTimestamp) {
      WriteTimestamp(queries, command.count);
    } else if (command.type == Command::Type::kCopyQueries) {
      for (size_t i = 0; i < command.count; ++i) {
        command.destination[2 * i] = queries[i].ticks;
        const bool written = queries[i].state == Query::State::kAvailable;
        Require(written || !command.waits, "a copy waits for a query that nothing will write");
        // On NVIDIA's GPUs a barrier does not wait for timestamps.
        command.destination[2 * i + 1] =
            written && (command.waits || state_.settings.vendor != kNvidia) ? 1 : 0;
      }
    } else {
      for (uint32_t i = 0; i < command.count; ++i) queries[i].state = Query::State::kReset;
    }
  }

  int64_t TimestampNs() const {
    const Settings& settings = state_.settings;
    const bool other = settings.timestamp_run > 0 && timestamps_ / settings.timestamp_run % 2 == 1;
    return other ? settings.other_timestamp_ns : settings.timestamp_ns;
  }

  void DoWork(const Command& command) {
    const int64_t start_ns = queue_.busy_until_ns;
    queue_.busy_until_ns += static_cast<int64_t>(command.subject);
    if (state_.settings.keep_runs) {
      state_.driver.runs.push_back({command.first, queue_.number, start_ns, queue_.busy_until_ns});
    }
    if (command.first == state_.settings.garbage_tag) {
      if (last_written_ != nullptr) last_written_->ticks = state_.settings.garbage_begin;
      next_is_garbage_ = true;
    }
  }

  // In a multiview pass the first query gets the time and the others zero, as Vulkan allows.
  void WriteTimestamp(Query* queries, uint32_t views) {
    for (uint32_t view = 0; view < views; ++view) {
      Require(queries[view].state == Query::State::kReset,
              "00830: a timestamp goes into a query that was not reset");
      queries[view].state = Query::State::kAvailable;
      queries[view].ticks = 0;
    }
    const uint32_t valid_bits = device_.families[queue_.family].timestampValidBits;
    queries->ticks = next_is_garbage_
                         ? state_.settings.garbage_end
                         : KeepBits(state_.settings.clock.TicksAt(queue_.busy_until_ns), valid_bits);
    next_is_garbage_ = false;
    last_written_ = queries;
    ++timestamps_;
  }

  void Complete(const Batch& batch) {
    last_written_ = nullptr;
    for (const Batch::Step& step : batch.steps) {
      for (uint32_t i = 0; step.pool != nullptr && i < step.command.count; ++i) {
        --step.pool->queries[step.command.first + i].pending_uses;
      }
    }
    for (const auto& buffer : batch.buffers) --buffer->pending_runs;
    for (const auto& [semaphore, value] : batch.signals) {
      semaphore->value = value;
      semaphore->signalled_ns = queue_.busy_until_ns;
    }
    if (batch.fence) {
      batch.fence->signalled = true;
      batch.fence->pending = false;
    }
  }

  Locked state_;
  Queue& queue_;
  Device& device_;
  int64_t& timestamps_ = state_.driver.counts["timestamps"];
  int64_t now_ns_ = 0;
  Query* last_written_ = nullptr;
  bool next_is_garbage_ = false;
};

}  // namespace

void RunQueue(Queue* queue) { Executor(*queue).Run(); }

}  // namespace sim
