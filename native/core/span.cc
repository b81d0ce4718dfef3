#include "core/span.h"

#include <algorithm>
#include <array>

namespace gpu_tracer {
namespace {

// A run that is listed after another may start this many ticks before it; see findSpan().
constexpr int64_t kMaxLead = int64_t{1} << 32;

uint64_t tickOf(const Run& run, uint32_t query) {
  return run.loss() == DropReason::kNone && query < run.ticks().size() ? run.ticks()[query]
                                                                       : Run::kUnavailable;
}

bool hasQuery(const Event& event) {
  return event.tag != Event::kExecute && event.reason == DropReason::kNone && event.query != Stamp::kNext;
}

uint64_t lastTickOf(const Run& run) {
  const std::vector<Event>& events = run.recording().events();
  const auto last = std::find_if(events.rbegin(), events.rend(), hasQuery);
  return last != events.rend() ? tickOf(run, last->query) : Run::kUnavailable;
}

// The first few different timestamps of a submission, in the order in which they were written.
class Opening {
 public:
  explicit Opening(const Submission& submission) : runs_(submission.runs) {
    if (submission.bracketRun) add(tickOf(*submission.bracketRun, 0));
    while (nextRun_ < runs_.size() && !full()) addRun();
    if (submission.bracketRun) add(tickOf(*submission.bracketRun, 1));
  }

  const uint64_t* begin() const { return ticks_.data(); }
  const uint64_t* end() const { return ticks_.data() + count_; }

 private:
  bool full() const { return count_ == ticks_.size(); }
  void add(uint64_t tick) {
    if (tick != Run::kUnavailable && !full() && std::find(begin(), end(), tick) == end())
      ticks_[count_++] = tick;
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as secondary buffers nest.
  void addRun() {
    const Run& run = *runs_[nextRun_++];
    for (const Event& event : run.recording().events()) {
      if (full()) return;
      if (event.tag == Event::kExecute) addRun();
      if (hasQuery(event)) add(tickOf(run, event.query));
    }
  }

  const std::vector<std::unique_ptr<Run>>& runs_;
  size_t nextRun_ = 0;
  // Enough to outvote a zone whose two ends are both garbage.
  std::array<uint64_t, 4> ticks_{};
  size_t count_ = 0;
};

}  // namespace

Span findSpan(const Submission& submission, Counter counter) {
  const Opening opening(submission);
  if (opening.begin() == opening.end()) return {};
  // A timestamp that is far from all the others is the one that is wrong.
  const uint64_t* const sound = std::find_if(opening.begin(), opening.end(), [&](uint64_t tick) {
    return std::any_of(opening.begin(), opening.end(), [&](uint64_t other) {
      return other != tick && Counter::isNear(counter.offset(other, tick));
    });
  });
  Span span{true, sound != opening.end() ? *sound : *opening.begin(), -1};

  // Without the layer, the runs are in the caller's order, which may put a secondary buffer before its
  // primary.
  for (const auto& run : submission.runs) {
    const uint64_t first = tickOf(*run, 0);
    const int64_t offset = counter.offset(first, span.base);
    if (first != Run::kUnavailable && offset < 0 && offset > -kMaxLead) span.base = first;
  }

  const auto reach = [&](uint64_t last) {
    const int64_t offset = counter.offset(last, span.base);
    if (last != Run::kUnavailable && Counter::isNear(offset)) span.ticks = std::max(span.ticks, offset);
  };
  if (submission.bracketRun) reach(tickOf(*submission.bracketRun, 1));
  for (const auto& run : submission.runs) reach(lastTickOf(*run));
  return span;
}

}  // namespace gpu_tracer
