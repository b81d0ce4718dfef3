// Encodes records. A source writes each one like this, and then gives the bytes to the RecordBus:
//
//   Bytes record;
//   RecordWriter(record, RecordType::kQueueLabel).number(queue).number(1).number(name);
//   bus.publishQueueLabels(origin, record);

#pragma once

#include <cstring>
#include <string_view>

#include "trace/format.h"
#include "util/text.h"

namespace gpu_tracer {

constexpr size_t kMaxVarintBytes = 10;

// Writes a number as LEB128, and returns the end of what it wrote.
inline uint8_t* putUnsigned(uint8_t* at, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<uint8_t>(value | 0x80);
  *at++ = static_cast<uint8_t>(value);
  return at;
}

// The same for a signed number, as zigzag LEB128.
inline uint8_t* putSigned(uint8_t* at, int64_t value) {
  return putUnsigned(at, (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
}

// The number that starts an attribute.
constexpr uint32_t attributeTag(AttributeKey key, AttributeType type) {
  return static_cast<uint32_t>(key) << kAttributeTypeBits | static_cast<uint32_t>(type);
}

// Appends one record to `out`. Its destructor fills in the record's length. For little-endian hosts only.
//
// It borrows `out`. One thread.
class RecordWriter {
 public:
  RecordWriter(Bytes& out, RecordType type) : out_(out), start_(out.size()) {
    out.resize(start_ + kRecordHeaderBytes);
    out[start_] = static_cast<uint8_t>(type);
  }
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter() {
    const size_t length = size();
    std::memcpy(&out_[start_ + 1], &length, 3);
  }

  // The bytes written so far, without the header.
  size_t size() const { return out_.size() - start_ - kRecordHeaderBytes; }

  RecordWriter& bytes(const void* data, size_t size) {
    const auto* first = static_cast<const uint8_t*>(data);
    out_.insert(out_.end(), first, first + size);
    return *this;
  }
  RecordWriter& number(uint64_t value) {
    // Most numbers have a byte or two, for which this is quicker than inserting a range.
    for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<uint8_t>(value | 0x80));
    out_.push_back(static_cast<uint8_t>(value));
    return *this;
  }
  RecordWriter& signedNumber(int64_t value) {
    uint8_t field[kMaxVarintBytes];
    return bytes(field, static_cast<size_t>(putSigned(field, value) - field));
  }
  RecordWriter& uint64(uint64_t value) { return bytes(&value, sizeof value); }
  RecordWriter& float64(double value) { return bytes(&value, sizeof value); }
  RecordWriter& text(std::string_view value) {
    value = cutText(value, kMaxTextBytes);
    return number(value.size()).bytes(value.data(), value.size());
  }

  // Attributes come after all of the record's fixed fields.
  RecordWriter& attribute(AttributeKey key, uint64_t value) {
    return number(attributeTag(key, AttributeType::kUnsigned)).number(value);
  }
  RecordWriter& attribute(AttributeKey key, std::string_view value) {
    return number(attributeTag(key, AttributeType::kText)).text(value);
  }
  // Starts an attribute that has a name in place of a key. Its value must come next.
  RecordWriter& namedAttribute(std::string_view name, AttributeType type) {
    return number(attributeTag(AttributeKey::kNamed, type)).text(name);
  }

 private:
  Bytes& out_;
  size_t start_;
};

}  // namespace gpu_tracer
