// The record stream, as docs/trace-format.md specifies it and lib/trace reads it.

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace gpu_tracer {

using Bytes = std::vector<uint8_t>;

constexpr uint32_t kFormatVersion = 1;
// Type (1), payload length (3), checksum (4). The checksum is filled in on the way to a file.
constexpr size_t kRecordHeaderBytes = 8;
// Longer text is cut.
constexpr size_t kMaxTextBytes = 4096;

enum class RecordType : uint8_t {
  kProcess = 1,
  kDevice,
  kQueue,
  kName,
  kClock,
  kSubmission,
  kQueueLabel,
  kWindowBegin,
  kWindowEnd,
  kFrame,
  kWarning,
  kEvicted,
  kEnd,
  kCounter,
  kCounterSample,
  kSegment,
  kDropped,
  kSkipped,
  kSubmissionPart,
};

// Why a trace file leaves work out: it came before the delay, after the duration, or past the size limit.
enum class SkipReason : uint8_t { kEarly, kLate, kFull };

enum class Kind : uint8_t { kZone, kSubmit, kBarrier, kLabel, kDispatch, kCopy, kRenderPass, kDraw };

enum class Detail : uint8_t { kZones, kSubmit, kBarrier, kDispatch, kDraw };

enum class ResetMethod : uint8_t { kHost, kCommand, kUnsupported };

// Why a zone has no time. lib/decode/batch-builder.ts explains each to the user.
enum class DropReason : uint8_t {
  kNone,
  kLimit,
  kSimultaneous,
  kNoResources,
  kPlacement,
  kUnsupportedQueue,
  kProtected,
  kUnfinished,
  kOverwritten,
  kImpossible,
  // The three numbers between are the decoder's own.
  kTiled = 13,
};

// The first byte of an event in a submission: a Kind, and these.
constexpr uint8_t kEventKind = 0x07;
constexpr uint8_t kEventEnd = 0x08;
constexpr uint8_t kEventDelta = 0x10;
constexpr uint8_t kEventUntimed = 0x20;
constexpr uint8_t kEventGroups = 0x40;

constexpr size_t kMaxVarintBytes = 10;

// LEB128. Returns the end of what it wrote.
inline uint8_t* putUnsigned(uint8_t* at, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<uint8_t>(value | 0x80);
  *at++ = static_cast<uint8_t>(value);
  return at;
}

// Zigzag LEB128.
inline uint8_t* putSigned(uint8_t* at, int64_t value) {
  return putUnsigned(at, (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
}

// Cuts text to a length, between two UTF-8 characters.
inline std::string_view cutText(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes) return text;
  while (maxBytes > 0 && (static_cast<uint8_t>(text[maxBytes]) & 0xc0) == 0x80) maxBytes--;
  return text.substr(0, maxBytes);
}

// The size of the record that starts at `record`, with its header.
inline size_t recordSize(const uint8_t* record) {
  return kRecordHeaderBytes + (record[1] | (size_t{record[2]} << 8) | (size_t{record[3]} << 16));
}

// Appends one record to `out`, which it borrows, and completes it when it goes out of scope. Little-endian
// hosts only.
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

  size_t size() const { return out_.size() - start_ - kRecordHeaderBytes; }

  RecordWriter& bytes(const void* data, size_t size) {
    const auto* first = static_cast<const uint8_t*>(data);
    out_.insert(out_.end(), first, first + size);
    return *this;
  }
  RecordWriter& number(uint64_t value) {
    uint8_t field[kMaxVarintBytes];
    return bytes(field, static_cast<size_t>(putUnsigned(field, value) - field));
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

 private:
  Bytes& out_;
  size_t start_;
};

}  // namespace gpu_tracer
