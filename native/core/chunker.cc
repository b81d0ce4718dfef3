#include "core/chunker.h"

#include "core/crc32.h"
#include "core/feed.h"
#include "platform/platform.h"

namespace gpu_tracer {
namespace {

constexpr size_t kChunkHeaderBytes = 24;
// A segment is at least this long, and long enough that repeating the definitions adds at most an eighth.
constexpr size_t kSegmentBytes = size_t{1} << 20;
constexpr size_t kRepeatedClocks = 16;

template <typename T>
void append(Bytes& out, const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  out.insert(out.end(), first, first + sizeof value);
}

void putChecksum(uint8_t* record) {
  const uint32_t crc =
      crc32(record + kRecordHeaderBytes, recordSize(record) - kRecordHeaderBytes, crc32(record, 4));
  std::memcpy(record + 4, &crc, sizeof crc);
}

}  // namespace

Chunker::Chunker() : writer_(platform::wallNs() ^ (uint64_t{platform::processId()} << 40)) {}

const Bytes& Chunker::make(const uint8_t* from, const uint8_t* to) {
  chunk_ = {'G', 'P', 'U', 'T', 'R', 'A', 'C', 'E'};
  append(chunk_, kFormatVersion);
  append(chunk_, writer_);
  append(chunk_, crc32(chunk_.data(), chunk_.size()));
  if (segmentDue()) startSegment();
  const size_t start = chunk_.size();
  chunk_.insert(chunk_.end(), from, to);
  seal(start);
  segmentBytes_ += chunk_.size() - start;
  return chunk_;
}

size_t Chunker::overheadBytes() const {
  if (!segmentDue()) return kChunkHeaderBytes;
  size_t bytes = kChunkHeaderBytes + kRecordHeaderBytes + kMaxVarintBytes + definitions_.size();
  for (const Bytes& clock : clocks_) bytes += clock.size();
  return bytes;
}

bool Chunker::segmentDue() const { return segmentBytes_ >= std::max(kSegmentBytes, 8 * definitions_.size()); }

void Chunker::startSegment() {
  RecordWriter(chunk_, RecordType::kSegment).number(frames_);
  putChecksum(&chunk_[kChunkHeaderBytes]);
  chunk_.insert(chunk_.end(), definitions_.begin(), definitions_.end());
  for (const Bytes& clock : clocks_) chunk_.insert(chunk_.end(), clock.begin(), clock.end());
  segmentBytes_ = 0;
}

void Chunker::seal(size_t from) {
  const uint8_t* const end = chunk_.data() + chunk_.size();
  for (uint8_t* record = chunk_.data() + from; record < end; record += recordSize(record)) {
    putChecksum(record);
    const auto type = static_cast<RecordType>(*record);
    if (isDefinition(type)) {
      definitions_.insert(definitions_.end(), record, record + recordSize(record));
    } else if (type == RecordType::kClock) {
      clocks_.emplace_back(record, record + recordSize(record));
      if (clocks_.size() > kRepeatedClocks) clocks_.pop_front();
    } else if (type == RecordType::kFrame) {
      frames_++;
    }
  }
}

}  // namespace gpu_tracer
