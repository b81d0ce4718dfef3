#include "core/submission.h"

#include <array>
#include <utility>

#include "core/span.h"

namespace gpu_tracer {
namespace {

// A record holds 16 MiB. Zones that would take it past this are dropped.
constexpr size_t kMaxEventBytes = size_t{15} << 20;

// A moment as a run's results give it.
struct Moment {
  uint64_t ticks;
  DropReason reason;
};

Moment momentOf(const Run& run, uint32_t query) {
  if (run.loss() != DropReason::kNone) return {0, run.loss()};
  const uint64_t ticks = run.ticks()[query];
  return {ticks, ticks == Run::kUnavailable ? DropReason::kUnfinished : DropReason::kNone};
}

// Writes events as bytes. The loop over a run keeps its own copy, which the compiler can then hold in
// registers.
struct Pen {
  static constexpr size_t kMaxBytes = 6 * kMaxVarintBytes;

  [[gnu::always_inline]] void put(const Event event, Moment moment) {
    uint8_t* const tag = at++;
    uint8_t bits = event.tag;
    const int64_t now = counter.offset(moment.ticks, base);
    if (moment.reason == DropReason::kNone && !Counter::isNear(now)) moment.reason = DropReason::kImpossible;
    if (moment.reason != DropReason::kNone) {
      bits |= kEventUntimed;
      *at++ = static_cast<uint8_t>(moment.reason);
    } else if (now != lastOffset) {
      bits |= kEventDelta;
      at = putSigned(at, now - std::exchange(lastOffset, now));
    }
    if ((bits & kEventKind) == static_cast<uint8_t>(Kind::kZone)) {
      at = putSigned(at, static_cast<int64_t>(event.value - std::exchange(lastId, event.value)));
    }
    if ((bits & kEventEnd) == 0) at = putUnsigned(at, event.name);
    if ((bits & kEventGroups) != 0) {
      at = putUnsigned(at, event.value & UINT32_MAX);
      at = putUnsigned(at, (event.value >> 32) & UINT16_MAX);
      at = putUnsigned(at, event.value >> 48);
    }
    *tag = bits;
  }

  uint8_t* at;
  Counter counter;
  uint64_t base = 0;
  int64_t lastOffset = 0;
  uint64_t lastId = 0;
};

class Encoder {
 public:
  Encoder(const Submission& submission, uint32_t validBits, RecordWriter& record)
      : submission_(submission),
        record_(record),
        pen_{buffer_.data(), Counter(validBits)},
        allowed_(submission.zones) {}

  // Returns how many zones did not fit in the record.
  uint32_t encode(NameId name) {
    const Span span = findSpan(submission_, pen_.counter);
    pen_.base = span.base;
    record_.number(span.timed ? 1 : 0);
    if (span.timed) record_.uint64(span.base).signedNumber(span.ticks);

    constexpr auto kSubmit = static_cast<uint8_t>(Kind::kSubmit);
    if (submission_.bracketed) put({0, 0, name, kSubmit, DropReason::kNone}, ownMoment(false));
    while (nextRun_ < submission_.runs.size()) encodeRun();
    if (submission_.bracketed) put({0, 0, 0, kSubmit | kEventEnd, DropReason::kNone}, ownMoment(true));
    spill();
    return overflow_;
  }

 private:
  // Either end of the submission itself.
  Moment ownMoment(bool last) const {
    if (submission_.enclosed) {
      const Run& run = *submission_.runs.front();
      return momentOf(run, last ? run.recording().closing().query : 0);
    }
    return submission_.bracketRun ? momentOf(*submission_.bracketRun, last ? 1 : 0)
                                  : Moment{0, submission_.bracketLoss};
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as secondary buffers nest.
  void encodeRun() {
    const Run& run = *submission_.runs[nextRun_++];
    const Event* const end = run.recording().events().data() + run.recording().events().size();
    for (const Event* event = run.recording().events().data(); (event = putPlain(run, event, end)) != end;
         event++) {
      if (event->tag == Event::kExecute) {
        encodeRun();
      } else if (event->query == Stamp::kNext) {
        waiting_.push_back(event);
      } else {
        const Moment moment =
            event->reason == DropReason::kNone ? momentOf(run, event->query) : Moment{0, event->reason};
        for (const Event* waiting : waiting_) putZoneEvent(*waiting, moment);
        waiting_.clear();
        if (event->tag != Event::kResolve) putZoneEvent(*event, moment);
      }
    }
  }

  // Writes events for as long as there is nothing special about them, and returns the first that it did not.
  const Event* putPlain(const Run& run, const Event* event, const Event* end) {
    if (recordFull_ || !waiting_.empty() || run.loss() != DropReason::kNone) return event;
    const uint64_t* const ticks = run.ticks().data();
    const uint8_t* const limit = this->limit();
    Pen pen = pen_;
    uint32_t allowed = allowed_;
    for (; event != end && allowed > 0 && pen.at < limit; event++) {
      const bool special =
          event->tag >= Event::kExecute || event->reason != DropReason::kNone || event->query == Stamp::kNext;
      if (special || ticks[event->query] == Run::kUnavailable) break;
      allowed -= (event->tag & kEventEnd) == 0 ? 1 : 0;
      pen.put(*event, {ticks[event->query], DropReason::kNone});
    }
    pen_ = pen;
    allowed_ = allowed;
    return event;
  }

  void putZoneEvent(const Event& event, Moment moment) {
    const bool begins = (event.tag & kEventEnd) == 0;
    if (recordFull_) {
      overflow_ += begins ? 1 : 0;
      return;
    }
    if (begins && allowed_ > 0) {
      allowed_--;
    } else if (begins) {
      moment.reason = DropReason::kLimit;
    }
    put(event, moment);
  }

  void put(const Event& event, Moment moment) {
    if (pen_.at >= limit()) spill();
    pen_.put(event, moment);
  }

  // Any event fits before this.
  const uint8_t* limit() const { return buffer_.data() + buffer_.size() - Pen::kMaxBytes; }

  void spill() {
    record_.bytes(buffer_.data(), static_cast<size_t>(pen_.at - buffer_.data()));
    pen_.at = buffer_.data();
    recordFull_ = record_.size() > kMaxEventBytes;
  }

  const Submission& submission_;
  RecordWriter& record_;
  std::array<uint8_t, 2048> buffer_{};
  Pen pen_;
  uint32_t allowed_;
  size_t nextRun_ = 0;
  // Events that take the time of the next one.
  std::vector<const Event*> waiting_;
  bool recordFull_ = false;
  uint32_t overflow_ = 0;
};

}  // namespace

void encodeSubmission(const Submission& submission, const SubmissionContext& context, Bytes& out) {
  uint32_t overflow = 0;
  {
    RecordWriter record(out, RecordType::kSubmission);
    record.number(context.queue).number(submission.sequence).number(static_cast<uint8_t>(submission.detail));
    record.uint64(context.submitNs).number(context.completeNs - context.submitNs);
    overflow = Encoder(submission, context.validBits, record).encode(context.name);
  }
  if (overflow > 0) {
    RecordWriter(out, RecordType::kDropped).number(static_cast<uint8_t>(DropReason::kLimit)).number(overflow);
  }
}

}  // namespace gpu_tracer
