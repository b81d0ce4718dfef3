#include "vulkan/tick_range.h"

#include <algorithm>
#include <array>

namespace gpu_tracer {
namespace {

// An execution that is listed after another may have started up to this many ticks before it; see
// findTickRange().
constexpr int64_t kMaxLead = int64_t{1} << 32;

uint64_t tickOf(const Execution& execution, uint32_t query) {
  return execution.untimedReason() == DropReason::kNone && query < execution.ticks().size()
             ? execution.ticks()[query]
             : Execution::kUnavailable;
}

bool hasQuery(const Event& event) {
  return event.tag != Event::kExecute && event.reason == DropReason::kNone && event.query != Timestamp::kNext;
}

uint64_t lastTickOf(const Execution& execution) {
  const std::vector<Event>& events = execution.recording().events();
  const auto last = std::find_if(events.rbegin(), events.rend(), hasQuery);
  return last != events.rend() ? tickOf(execution, last->query) : Execution::kUnavailable;
}

// The first few different timestamps of a submission, in the order in which they were written.
class FirstTimestamps {
 public:
  explicit FirstTimestamps(const Submission& submission) : executions_(submission.executions) {
    if (submission.pairExecution) add(tickOf(*submission.pairExecution, 0));
    while (nextExecution_ < executions_.size() && !full()) addExecution();
    if (submission.pairExecution) add(tickOf(*submission.pairExecution, 1));
  }

  const uint64_t* begin() const { return ticks_.data(); }
  const uint64_t* end() const { return ticks_.data() + count_; }

 private:
  bool full() const { return count_ == ticks_.size(); }
  void add(uint64_t tick) {
    if (tick != Execution::kUnavailable && !full() && std::find(begin(), end(), tick) == end())
      ticks_[count_++] = tick;
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as secondary buffers nest.
  void addExecution() {
    const Execution& execution = *executions_[nextExecution_++];
    const Recording& recording = execution.recording();
    // Under a budget there may be thousands of events and only two timestamps.
    if (recording.secondaries().empty() && recording.timestamps() == recording.queries()) {
      for (uint32_t query = 0; query < recording.queries() && !full(); query++) add(tickOf(execution, query));
      return;
    }
    for (const Event& event : recording.events()) {
      if (full()) return;
      if (event.tag == Event::kExecute) addExecution();
      if (hasQuery(event)) add(tickOf(execution, event.query));
    }
  }

  const std::vector<std::unique_ptr<Execution>>& executions_;
  size_t nextExecution_ = 0;
  // Four are enough to recognise a zone whose two timestamps are both garbage.
  std::array<uint64_t, 4> ticks_{};
  size_t count_ = 0;
};

}  // namespace

TickRange findTickRange(const Submission& submission, TickMath tickMath) {
  const FirstTimestamps firstFew(submission);
  if (firstFew.begin() == firstFew.end()) return {};
  // A timestamp that is far from all the others is the one that is wrong.
  const uint64_t* const sound = std::find_if(firstFew.begin(), firstFew.end(), [&](uint64_t tick) {
    return std::any_of(firstFew.begin(), firstFew.end(), [&](uint64_t other) {
      return other != tick && TickMath::isNear(tickMath.offset(other, tick));
    });
  });
  TickRange range{true, sound != firstFew.end() ? *sound : *firstFew.begin(), -1};

  // With the program's own handles, the executions are in the order that it gave. That may put a secondary
  // buffer before its primary, so look for an earlier start.
  for (const auto& execution : submission.executions) {
    const uint64_t first = tickOf(*execution, 0);
    const int64_t offset = tickMath.offset(first, range.base);
    if (first != Execution::kUnavailable && offset < 0 && offset > -kMaxLead) range.base = first;
  }

  const auto reach = [&](uint64_t last) {
    const int64_t offset = tickMath.offset(last, range.base);
    if (last != Execution::kUnavailable && TickMath::isNear(offset))
      range.ticks = std::max(range.ticks, offset);
  };
  if (submission.pairExecution) reach(tickOf(*submission.pairExecution, 1));
  for (const auto& execution : submission.executions) reach(lastTickOf(*execution));
  return range;
}

}  // namespace gpu_tracer
