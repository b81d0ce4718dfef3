#include "vulkan/submission.h"

#include <utility>

#include "trace/submission_writer.h"
#include "vulkan/tick_range.h"

namespace gpu_tracer {
namespace {

// The result of a timestamp, or the reason why it has none.
struct Moment {
  uint64_t ticks;
  DropReason reason;
};

Moment momentOf(const Execution& execution, uint32_t query) {
  if (execution.untimedReason() != DropReason::kNone) return {0, execution.untimedReason()};
  const uint64_t ticks = execution.ticks()[query];
  return {ticks, ticks == Execution::kUnavailable ? DropReason::kUnfinished : DropReason::kNone};
}

// The attributes of an event that begins a barrier zone whose work may overlap, and otherwise null.
const EventAttributes* overlapsOf(const Event& event) {
  static constexpr EventAttributes kOverlaps{{{{AttributeKey::kOverlaps, 1}}}, 1};
  return event.tag == static_cast<uint8_t>(Kind::kBarrier) && event.value != 0 ? &kOverlaps : nullptr;
}

SubmissionHeader headerOf(const Submission& submission, const SubmissionContext& context, TickRange range) {
  return {context.queue, submission.sequence, submission.detail, context.submitNs, context.completeNs,
          range.timed,   range.base,          range.ticks,       submission.cost};
}

// Walks a submission's executions in the order in which they ran, and writes each event with its result.
class Encoder {
 public:
  Encoder(const Submission& submission, const SubmissionContext& context, Bytes& out)
      : submission_(submission),
        names_(context.names),
        tickMath_(context.validBits),
        range_(findTickRange(submission, tickMath_)),
        writer_(out, headerOf(submission, context, range_), context.maxRecordBytes),
        allowed_(submission.zones) {}

  void encode() {
    constexpr auto kSubmit = static_cast<uint8_t>(Kind::kSubmit);
    if (submission_.hasOwnZone) put({0, 0, Names::kSubmit, kSubmit, DropReason::kNone}, ownMoment(false));
    while (nextExecution_ < submission_.executions.size()) {
      const bool timestampFollows = submission_.executions[nextExecution_]->timestampFollows;
      encodeExecution();
      if (!timestampFollows) putWaiting({0, DropReason::kPlacement});
    }
    if (submission_.hasOwnZone) put({0, 0, 0, kSubmit | kEventEnd, DropReason::kNone}, ownMoment(true));
    writer_.finish();
  }

 private:
  // The start of the submission itself, or with `last` its end.
  Moment ownMoment(bool last) const {
    if (submission_.enclosed) {
      const Execution& execution = *submission_.executions.front();
      return momentOf(execution, last ? execution.recording().closing().query : 0);
    }
    return submission_.pairExecution ? momentOf(*submission_.pairExecution, last ? 1 : 0)
                                     : Moment{0, submission_.pairUntimedReason};
  }

  // Finds the name of a label that has only its text.
  Event named(const Execution& execution, Event event) {
    if (Recording::hasText(event)) event.name = names_.internLabel(execution.recording().textOf(event));
    return event;
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as secondary buffers nest.
  void encodeExecution() {
    const Execution& execution = *submission_.executions[nextExecution_++];
    const Event* const end = execution.events().data() + execution.events().size();
    for (const Event* event = execution.events().data(); (event = putPlain(execution, event, end)) != end;
         event++) {
      if (event->tag == Event::kExecute) {
        encodeExecution();
      } else if (waits(*event)) {
        waiting_.push_back(named(execution, *event));
      } else {
        const Moment moment =
            event->reason == DropReason::kNone ? momentOf(execution, event->query) : Moment{0, event->reason};
        putWaiting(moment);
        if (event->tag != Event::kResolve) putZoneEvent(named(execution, *event), moment);
      }
    }
  }

  // The fast path. It writes events for as long as they are timed or not sampled, and within the limit, and
  // returns the first that it did not write.
  const Event* putPlain(const Execution& execution, const Event* event, const Event* end) {
    if (!waiting_.empty() || attributes_.count > 0 || execution.untimedReason() != DropReason::kNone)
      return event;
    const uint64_t* const ticks = execution.ticks().data();
    const uint8_t* const limit = writer_.limit();
    // Copies, which the compiler can keep in registers.
    EventWriter events = writer_.events();
    const TickMath tickMath = tickMath_;
    const uint64_t base = range_.base;
    uint32_t allowed = allowed_;
    // Only timed work needs to know that it may overlap.
    const bool hasRareWork = execution.recording().sampling().hasRareWork;
    // Returns false if the event has no sound time of its own.
    const auto findOffset = [&](const Event& each, int64_t& offset) {
      if (each.reason != DropReason::kNone || each.query == Timestamp::kNext) return false;
      offset = tickMath.offset(ticks[each.query], base);
      return ticks[each.query] != Execution::kUnavailable && TickMath::isNear(offset);
    };
    for (; event != end && allowed > 0 && events.at < limit; event++) {
      const Event each = *event;
      const bool isSampled = each.reason != DropReason::kNotSampled;
      int64_t offset = 0;
      if (each.tag >= Event::kExecute || (isSampled && !findOffset(each, offset))) break;
      allowed -= (each.tag & kEventEnd) == 0 ? 1 : 0;
      // The end of a dispatch is always the next event, and is not sampled exactly if its begin is not.
      int64_t endOffset = 0;
      if (each.tag == EventWriter::kBeginOfDispatch && !isSampled) {
        events.putUnsampledDispatch(each.name, each.value);
        event++;
      } else if (each.tag == EventWriter::kBeginOfDispatch && findOffset(event[1], endOffset)) {
        events.putDispatch(each.name, each.value, offset, endOffset);
        event++;
      } else if (each.tag == EventWriter::kBeginOfZone && isSampled && event + 1 != end &&
                 event[1].tag == EventWriter::kEndOfZone && event[1].value == each.value &&
                 findOffset(event[1], endOffset)) {
        events.putZone(each.name, each.value, offset, endOffset);
        event++;
      } else {
        events.put(each.tag, named(execution, each).name, each.value, offset, each.reason,
                   isSampled || hasRareWork ? overlapsOf(each) : nullptr);
      }
    }
    writer_.events() = events;
    allowed_ = allowed;
    return event;
  }

  // Whether an event must wait for the next timestamp. An untimed event that follows waiting ones waits too,
  // so that the order is kept.
  bool waits(const Event& event) const {
    const bool untimed = event.reason != DropReason::kNone && event.tag != Event::kResolve;
    return event.query == Timestamp::kNext || (untimed && !waiting_.empty());
  }

  void putWaiting(Moment moment) {
    for (const Event& waiting : waiting_)
      putZoneEvent(waiting, waiting.reason == DropReason::kNone ? moment : Moment{0, waiting.reason});
    waiting_.clear();
  }

  void putZoneEvent(const Event& event, Moment moment) {
    if (event.tag == Event::kAttribute) {
      attributes_.add({static_cast<AttributeKey>(event.name), event.value});
      return;
    }
    const bool begins = (event.tag & kEventEnd) == 0;
    if (begins && allowed_ > 0) {
      allowed_--;
    } else if (begins) {
      moment.reason = DropReason::kLimit;
    }
    put(event, moment);
  }

  void put(const Event& event, Moment moment) {
    const int64_t offset = tickMath_.offset(moment.ticks, range_.base);
    if (moment.reason == DropReason::kNone && !TickMath::isNear(offset))
      moment.reason = DropReason::kImpossible;
    writer_.put(event.tag, event.name, event.value, offset, moment.reason,
                attributes_.count > 0 ? &attributes_ : overlapsOf(event));
    attributes_.count = 0;
  }

  const Submission& submission_;
  Names& names_;
  const TickMath tickMath_;
  const TickRange range_;
  SubmissionWriter writer_;
  // For the next event.
  EventAttributes attributes_;
  // How many more zones are within the limit on zones in flight.
  uint32_t allowed_;
  size_t nextExecution_ = 0;
  // Events with a deferred timestamp, which take the time of the next event that has one.
  std::vector<Event> waiting_;
};

}  // namespace

void encodeSubmission(const Submission& submission, const SubmissionContext& context, Bytes& out) {
  Encoder(submission, context, out).encode();
}

}  // namespace gpu_tracer
