#include "core/submission.h"

#include <array>
#include <optional>
#include <utility>

#include "core/span.h"

namespace gpu_tracer {
namespace {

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
  Encoder(const Submission& submission, const SubmissionContext& context, Bytes& out)
      : submission_(submission),
        context_(context),
        out_(out),
        pen_{buffer_.data(), Counter(context.validBits)},
        limit_(buffer_.data() + std::min(buffer_.size() - Pen::kMaxBytes, context.maxRecordBytes)),
        span_(findSpan(submission, pen_.counter)),
        allowed_(submission.zones) {}

  void encode() {
    pen_.base = span_.base;
    startRecord();
    constexpr auto kSubmit = static_cast<uint8_t>(Kind::kSubmit);
    if (submission_.bracketed) put({0, 0, context_.name, kSubmit, DropReason::kNone}, ownMoment(false));
    while (nextRun_ < submission_.runs.size()) {
      const bool timestampFollows = submission_.runs[nextRun_]->timestampFollows;
      encodeRun();
      if (!timestampFollows) putWaiting({0, DropReason::kPlacement});
    }
    if (submission_.bracketed) put({0, 0, 0, kSubmit | kEventEnd, DropReason::kNone}, ownMoment(true));
    spill();
  }

 private:
  // Each record of a submission has the same fields before its events, and can be read without the others.
  void startRecord() {
    RecordWriter& record = record_.emplace(out_, RecordType::kSubmission);
    record.number(context_.queue)
        .number(submission_.sequence)
        .number(static_cast<uint8_t>(submission_.detail));
    record.uint64(context_.submitNs)
        .number(context_.completeNs - context_.submitNs)
        .number(span_.timed ? 1 : 0);
    if (span_.timed) record.uint64(span_.base).signedNumber(span_.ticks);
    pen_.lastOffset = 0;
    pen_.lastId = 0;
  }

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
    const Event* const end = run.events().data() + run.events().size();
    for (const Event* event = run.events().data(); (event = putPlain(run, event, end)) != end; event++) {
      if (event->tag == Event::kExecute) {
        encodeRun();
      } else if (waits(*event)) {
        waiting_.push_back(event);
      } else {
        const Moment moment =
            event->reason == DropReason::kNone ? momentOf(run, event->query) : Moment{0, event->reason};
        putWaiting(moment);
        if (event->tag != Event::kResolve) putZoneEvent(*event, moment);
      }
    }
  }

  // Writes events for as long as there is nothing special about them, and returns the first that it did not.
  const Event* putPlain(const Run& run, const Event* event, const Event* end) {
    if (!waiting_.empty() || run.loss() != DropReason::kNone) return event;
    const uint64_t* const ticks = run.ticks().data();
    const uint8_t* const limit = limit_;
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

  // An event without a time has none to give to those that wait, so it keeps its place among them.
  bool waits(const Event& event) const {
    const bool untimed = event.reason != DropReason::kNone && event.tag != Event::kResolve;
    return event.query == Stamp::kNext || (untimed && !waiting_.empty());
  }

  void putWaiting(Moment moment) {
    for (const Event* waiting : waiting_)
      putZoneEvent(*waiting, waiting->reason == DropReason::kNone ? moment : Moment{0, waiting->reason});
    waiting_.clear();
  }

  void putZoneEvent(const Event& event, Moment moment) {
    const bool begins = (event.tag & kEventEnd) == 0;
    if (begins && allowed_ > 0) {
      allowed_--;
    } else if (begins) {
      moment.reason = DropReason::kLimit;
    }
    put(event, moment);
  }

  void put(const Event& event, Moment moment) {
    if (pen_.at >= limit_) makeRoom();
    pen_.put(event, moment);
  }

  void makeRoom() {
    if (spill() >= context_.maxRecordBytes) startRecord();
  }

  // Moves the buffer to the record, and returns the size of that.
  size_t spill() {
    const auto size = static_cast<size_t>(std::exchange(pen_.at, buffer_.data()) - buffer_.data());
    return record_ ? record_->bytes(buffer_.data(), size).size() : 0;
  }

  const Submission& submission_;
  const SubmissionContext& context_;
  Bytes& out_;
  std::optional<RecordWriter> record_;
  std::array<uint8_t, 2048> buffer_{};
  Pen pen_;
  // Any event fits in the buffer before this.
  const uint8_t* const limit_;
  const Span span_;
  uint32_t allowed_;
  size_t nextRun_ = 0;
  // Events that take the time of the next one.
  std::vector<const Event*> waiting_;
};

}  // namespace

void encodeSubmission(const Submission& submission, const SubmissionContext& context, Bytes& out) {
  size_t at = out.size();
  Encoder(submission, context, out).encode();
  // Every record but the last is only a part.
  for (; at + recordSize(&out[at]) < out.size(); at += recordSize(&out[at]))
    out[at] = static_cast<uint8_t>(RecordType::kSubmissionPart);
}

}  // namespace gpu_tracer
