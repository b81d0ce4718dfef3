// Encodes the zones of a finished submission. Every source does it with these calls:
//
//   SubmissionWriter writer(records, header, maxRecordBytes);
//   writer.put(tagOfBegin, name, value, ticks, DropReason::kNone);   // for each begin and end, in the order
//   writer.put(tagOfEnd, 0, 0, ticks, DropReason::kNone);            // in which they ran
//   writer.finish();
//   bus.publishSubmissions(origin, header.submitNs, records, zoneCount);

#pragma once

#include <array>
#include <optional>
#include <utility>

#include "trace/record_writer.h"

namespace gpu_tracer {

// What tracing a submission cost. A value of 0 is left out of the record.
struct CostAttributes {
  uint32_t timestamps = 0;
  // What its work lost because timestamps kept it from overlapping: an estimate, and the most.
  uint64_t lostOverlapNs = 0;
  uint64_t mostLostOverlapNs = 0;
  // The time that tracing has taken since the process's submission before: on the program's threads, and on
  // the collector's.
  uint64_t hostNs = 0;
  uint64_t backgroundNs = 0;
  // The part of `hostNs` that a library is assumed to have spent on labels that only the tracer asked for.
  uint64_t libraryNs = 0;
  // The chance that its buffers had of being timed in detail, in millionths, if that was not certain.
  uint32_t chancePpm = 0;
};

// The fields that come before the events, in every record of a submission.
struct SubmissionHeader {
  uint32_t queue;
  uint64_t sequence;
  Detail detail;
  uint64_t submitNs;
  // When the host saw that the work had finished.
  uint64_t completeNs;
  // Whether it has any timestamp. If so, events count their ticks from `baseTicks`, and the last timestamp is
  // `lengthTicks` after that.
  bool timed;
  uint64_t baseTicks;
  int64_t lengthTicks;
  CostAttributes cost;
  // Why it also holds work that has no time, if it does. That may have run at any time up to `completeNs`.
  DropReason unseenWork = DropReason::kNone;
};

// Packs the group counts of a dispatch for EventWriter. Returns 0, which means unknown, if y or z needs more
// than 16 bits. The usual limit of a GPU is 65,535.
inline uint64_t packGroups(uint32_t x, uint32_t y, uint32_t z) {
  return (y | z) > UINT16_MAX ? 0 : x | (uint64_t{y} << 32) | (uint64_t{z} << 48);
}

// An unsigned attribute of an event.
struct EventAttribute {
  AttributeKey key = AttributeKey::kNamed;
  uint64_t value = 0;
};

// The attributes of one event, except its untimed reason. A copy has the most: stack, bytes and activity.
struct EventAttributes {
  void add(EventAttribute attribute) {
    if (count < items.size()) items[count++] = attribute;
  }

  std::array<EventAttribute, 3> items{};
  size_t count = 0;
};

// Encodes events at `at`, which must have room for kMaxBytes. It is a plain value, so that a loop can work on
// a copy of it that the compiler keeps in registers.
struct EventWriter {
  static constexpr size_t kMaxBytes = 10 * kMaxVarintBytes;
  static constexpr uint8_t kBeginOfDispatch = static_cast<uint8_t>(Kind::kDispatch) | kEventGroups;
  static constexpr uint8_t kEndOfDispatch = static_cast<uint8_t>(Kind::kDispatch) | kEventEnd;
  static constexpr uint8_t kBeginOfZone = static_cast<uint8_t>(Kind::kZone);
  static constexpr uint8_t kEndOfZone = kBeginOfZone | kEventEnd;

  // `tag` is a Kind, with kEventEnd or kEventGroups where they apply. `value` is the id of a zone of the
  // program's, or the packed group counts. `ticks` counts from the submission's base, and is ignored if there
  // is a reason why the event is `untimed`.
  [[gnu::always_inline]] void put(uint8_t tag, NameId name, uint64_t value, int64_t ticks, DropReason untimed,
                                  const EventAttributes* attributes = nullptr) {
    uint8_t* const first = at++;
    if (untimed == DropReason::kNone) tag |= putTicks(ticks);
    if (untimed == DropReason::kNotSampled) untimed = DropReason::kNone;
    if ((tag & kEventKind) == static_cast<uint8_t>(Kind::kZone)) {
      at = putSigned(at, static_cast<int64_t>(value - std::exchange(lastId, value)));
    }
    if ((tag & kEventEnd) == 0) at = putUnsigned(at, name);
    if ((tag & kEventGroups) != 0) putGroups(value);
    if (untimed != DropReason::kNone || attributes != nullptr) {
      tag |= kEventAttributes;
      uint8_t* const length = at++;
      if (untimed != DropReason::kNone)
        putAttribute({AttributeKey::kUntimedReason, static_cast<uint8_t>(untimed)});
      for (size_t i = 0; attributes != nullptr && i < attributes->count; i++)
        putAttribute(attributes->items[i]);
      *length = static_cast<uint8_t>(at - length - 1);
    }
    *first = tag;
  }

  // These two give the same bytes as put() does for the begin and the end of a dispatch that has group counts
  // and no attributes, in a third of the time.
  [[gnu::always_inline]] void putDispatch(NameId name, uint64_t groups, int64_t beginTicks,
                                          int64_t endTicks) {
    uint8_t* const begin = at++;
    *begin = kBeginOfDispatch | putTicks(beginTicks);
    at = putUnsigned(at, name);
    putGroups(groups);
    uint8_t* const end = at++;
    *end = kEndOfDispatch | putTicks(endTicks);
  }
  [[gnu::always_inline]] void putUnsampledDispatch(NameId name, uint64_t groups) {
    *at++ = kBeginOfDispatch;
    at = putUnsigned(at, name);
    putGroups(groups);
    *at++ = kEndOfDispatch;
  }

  // The same for a zone of the program's that holds no other.
  [[gnu::always_inline]] void putZone(NameId name, uint64_t id, int64_t beginTicks, int64_t endTicks) {
    uint8_t* const begin = at++;
    *begin = kBeginOfZone | putTicks(beginTicks);
    at = putUnsigned(putSigned(at, static_cast<int64_t>(id - std::exchange(lastId, id))), name);
    uint8_t* const end = at++;
    *end = kEndOfZone | putTicks(endTicks);
    *at++ = 0;
  }

  // Returns the bit that the event's tag needs.
  [[gnu::always_inline]] uint8_t putTicks(int64_t ticks) {
    if (ticks == lastTicks && !sampled) return 0;
    at = putSigned(at, ticks - std::exchange(lastTicks, ticks));
    return kEventDelta;
  }
  [[gnu::always_inline]] void putGroups(uint64_t groups) {
    at = putUnsigned(at, groups & UINT32_MAX);
    at = putUnsigned(at, (groups >> 32) & UINT16_MAX);
    at = putUnsigned(at, groups >> 48);
  }
  void putAttribute(EventAttribute attribute) {
    at = putUnsigned(putUnsigned(at, attributeTag(attribute.key, AttributeType::kUnsigned)), attribute.value);
  }

  uint8_t* at;
  int64_t lastTicks = 0;
  uint64_t lastId = 0;
  // The submission has a chance. An event without ticks then means kNotSampled, which so takes no bytes.
  bool sampled = false;
};

// Appends the records of one submission to `out`, which it borrows. One thread.
class SubmissionWriter {
 public:
  // The events go into a further record each time that one has grown to `maxRecordBytes`.
  SubmissionWriter(Bytes& out, const SubmissionHeader& header, size_t maxRecordBytes);

  // EventWriter::put() says what the arguments mean.
  void put(uint8_t tag, NameId name, uint64_t value, int64_t ticks, DropReason untimed,
           const EventAttributes* attributes = nullptr) {
    if (events_.at >= limit_) makeRoom();
    events_.put(tag, name, value, ticks, untimed, attributes);
  }
  void finish();

  // For a hot loop: copy events(), call put() on the copy while its `at` is below limit(), and assign it
  // back.
  EventWriter& events() { return events_; }
  const uint8_t* limit() const { return limit_; }

 private:
  void startRecord();
  void makeRoom();
  // Moves the buffered events into the record, and returns the size of the record.
  size_t flushBuffer();

  Bytes& out_;
  const SubmissionHeader header_;
  const size_t maxRecordBytes_;
  size_t recordStart_ = 0;
  std::optional<RecordWriter> record_;
  std::array<uint8_t, 2048> buffer_{};
  EventWriter events_;
  const uint8_t* const limit_;
};

}  // namespace gpu_tracer
