#include "core/submission.h"

#include <array>
#include <cstdlib>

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

class Encoder {
 public:
  Encoder(const Submission& submission, uint32_t validBits, RecordWriter& record)
      : submission_(submission), record_(record), counter_(validBits), allowed_(submission.zones) {}

  // Returns how many zones did not fit in the record.
  uint32_t encode(NameId name) {
    const Span span = findSpan(submission_, counter_);
    base_ = span.base;
    record_.number(span.timed ? 1 : 0);
    if (span.timed) record_.uint64(span.base).signedNumber(span.ticks);

    constexpr auto kSubmit = static_cast<uint8_t>(Kind::kSubmit);
    if (submission_.bracketed) put({0, 0, name, kSubmit, DropReason::kNone}, bracketMoment(0));
    while (nextRun_ < submission_.runs.size()) encodeRun();
    if (submission_.bracketed) put({0, 0, 0, kSubmit | kEventEnd, DropReason::kNone}, bracketMoment(1));
    spill();
    return overflow_;
  }

 private:
  Moment bracketMoment(uint32_t query) const {
    return submission_.bracketRun ? momentOf(*submission_.bracketRun, query)
                                  : Moment{0, submission_.bracketLoss};
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as secondary buffers nest.
  void encodeRun() {
    const Run& run = *submission_.runs[nextRun_++];
    for (const Event& event : run.recording().events()) {
      if (event.tag == Event::kExecute) {
        encodeRun();
      } else if (event.query == Stamp::kNext) {
        waiting_.push_back(&event);
      } else {
        const Moment moment =
            event.reason == DropReason::kNone ? momentOf(run, event.query) : Moment{0, event.reason};
        if (!waiting_.empty()) resolveWaiting(moment);
        if (event.tag != Event::kResolve) putZoneEvent(event, moment);
      }
    }
  }

  void resolveWaiting(Moment moment) {
    for (const Event* event : waiting_) putZoneEvent(*event, moment);
    waiting_.clear();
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
    uint8_t* const tag = at_;
    uint8_t* at = tag + 1;
    uint8_t bits = event.tag;
    const int64_t now = counter_.offset(moment.ticks, base_);
    if (moment.reason == DropReason::kNone && !Counter::isNear(now)) moment.reason = DropReason::kImpossible;
    if (moment.reason != DropReason::kNone) {
      bits |= kEventUntimed;
      *at++ = static_cast<uint8_t>(moment.reason);
    } else if (now != lastOffset_) {
      bits |= kEventDelta;
      at = putSigned(at, now - lastOffset_);
      lastOffset_ = now;
    }
    if ((bits & kEventKind) == static_cast<uint8_t>(Kind::kZone)) {
      at = putSigned(at, static_cast<int64_t>(event.value - lastId_));
      lastId_ = event.value;
    }
    if ((bits & kEventEnd) == 0) at = putUnsigned(at, event.name);
    if ((bits & kEventGroups) != 0) {
      at = putUnsigned(at, event.value & UINT32_MAX);
      at = putUnsigned(at, (event.value >> 32) & UINT16_MAX);
      at = putUnsigned(at, event.value >> 48);
    }
    *tag = bits;
    at_ = at;
    if (at_ > buffer_.data() + buffer_.size() - 6 * kMaxVarintBytes) spill();
  }

  void spill() {
    record_.bytes(buffer_.data(), static_cast<size_t>(at_ - buffer_.data()));
    at_ = buffer_.data();
    recordFull_ = record_.size() > kMaxEventBytes;
  }

  const Submission& submission_;
  RecordWriter& record_;
  const Counter counter_;
  uint32_t allowed_;
  size_t nextRun_ = 0;
  uint64_t base_ = 0;
  int64_t lastOffset_ = 0;
  uint64_t lastId_ = 0;
  // Events that take the time of the next one.
  std::vector<const Event*> waiting_;
  std::array<uint8_t, 1024> buffer_{};
  uint8_t* at_ = buffer_.data();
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
