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

  // Calls `visit(name, stack)` for each zone that begins in a submission's record. No field may have been
  // read yet.
  template <typename Visit>
  void forEachZone(Visit visit) {
    skip(3).uint64();
    if (skip(1).byte() != 0) {
      uint64();
      skip(1);
    }
    skipBlock();
    while (!done()) {
      const uint8_t tag = byte();
      const bool hasId = (tag & kEventKind) == static_cast<uint8_t>(Kind::kZone);
      skip(((tag & kEventDelta) != 0 ? 1 : 0) + (hasId ? 1 : 0));
      const bool begins = (tag & kEventEnd) == 0;
      const uint64_t name = begins ? number() : 0;
      if ((tag & kEventGroups) != 0) skip(3);
      const uint64_t stack = (tag & kEventAttributes) != 0 ? stackOfEvent() : 0;
      if (begins) visit(name, stack);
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
  // Reads an event's attributes. EventWriter writes only unsigned ones.
  uint64_t stackOfEvent() {
    const uint64_t length = number();
    uint64_t stack = 0;
    for (const uint8_t* const end = at_ + length; at_ < end;) {
      const bool isStack = number() == attributeTag(AttributeKey::kStack, AttributeType::kUnsigned);
      const uint64_t value = number();
      if (isStack) stack = value;
    }
    return stack;
  }

  RecordType type_;
  const uint8_t* at_;
  const uint8_t* end_;
};

}  // namespace gpu_tracer
