#pragma once

#include <cstring>

#include "trace/record_writer.h"

namespace gpu_tracer {

// Reads the fields of a record that this process has just written, and so checks nothing. It borrows the
// record.
class FieldReader {
 public:
  explicit FieldReader(const uint8_t* record)
      : type_(static_cast<RecordType>(*record)),
        at_(record + kRecordHeaderBytes),
        end_(record + recordSize(record)) {}

  RecordType type() const { return type_; }
  bool done() const { return at_ >= end_; }

  uint8_t byte() { return *at_++; }
  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7fU} << shift;
      if (next < 0x80) return value;
    }
  }
  uint64_t uint64() {
    uint64_t value = 0;
    std::memcpy(&value, at_, sizeof value);
    at_ += sizeof value;
    return value;
  }
  std::string_view text() {
    const uint64_t length = number();
    at_ += length;
    return {reinterpret_cast<const char*>(at_ - length), length};
  }
  // The bytes that have not been read.
  std::string_view rest() const {
    return {reinterpret_cast<const char*>(at_), static_cast<size_t>(end_ - at_)};
  }
  // Passes over this many numbers, signed or not.
  FieldReader& skip(int numbers) {
    for (; numbers > 0; at_++) numbers -= *at_ < 0x80 ? 1 : 0;
    return *this;
  }

  FieldReader& skipText() {
    skipBlock();
    return *this;
  }

  // An event of a submission, which lies from `first` up to `last`.
  struct Event {
    const uint8_t* first;
    const uint8_t* afterTicks;
    const uint8_t* last;
    uint8_t tag;
    NameId name;
    uint64_t stack;
    // It has a reason why it has no time.
    bool isDropped;
  };

  // For a submission's record, of which no field may have been read yet.
  void skipToEvents() {
    skip(3).uint64();
    if (skip(1).byte() != 0) {
      uint64();
      skip(1);
    }
    skipBlock();
  }
  Event event() {
    Event read{};
    read.first = at_;
    read.tag = byte();
    if ((read.tag & kEventDelta) != 0) skip(1);
    read.afterTicks = at_;
    if ((read.tag & kEventKind) == static_cast<uint8_t>(Kind::kZone)) skip(1);
    if ((read.tag & kEventEnd) == 0) read.name = static_cast<NameId>(number());
    if ((read.tag & kEventGroups) != 0) skip(3);
    if ((read.tag & kEventAttributes) != 0) readAttributes(read);
    read.last = at_;
    return read;
  }

  // Calls `visit(name, stack)` for each zone that begins in a submission's record. No field may have been
  // read yet.
  template <typename Visit>
  void forEachZone(Visit visit) {
    for (skipToEvents(); !done();) {
      const Event each = event();
      if ((each.tag & kEventEnd) == 0) visit(each.name, each.stack);
    }
  }

  // Calls `visit(key, value)` for each attribute up to the end of the record. They must all be unsigned.
  template <typename Visit>
  void forEachAttribute(Visit visit) {
    while (!done()) {
      const auto key = static_cast<AttributeKey>(number() >> kAttributeTypeBits);
      if (key == AttributeKey::kNamed) skipText();
      visit(key, number());
    }
  }

 private:
  // Skips a length, and that many bytes.
  void skipBlock() {
    const uint64_t length = number();
    at_ += length;
  }
  // EventWriter writes only unsigned ones.
  void readAttributes(Event& into) {
    const uint64_t length = number();
    for (const uint8_t* const end = at_ + length; at_ < end;) {
      const auto key = static_cast<AttributeKey>(number() >> kAttributeTypeBits);
      const uint64_t value = number();
      if (key == AttributeKey::kStack) into.stack = value;
      if (key == AttributeKey::kUntimedReason) into.isDropped = true;
    }
  }

  RecordType type_;
  const uint8_t* at_;
  const uint8_t* end_;
};

}  // namespace gpu_tracer
