#include "trace/chunk_writer.h"

#include <algorithm>
#include <utility>

#include "platform/platform.h"
#include "trace/record_writer.h"
#include "util/crc32.h"

namespace gpu_tracer {
namespace {

// Each segment is as long as all before it together, within these bounds. So even in a short trace, damage to
// the first definitions loses only a part.
constexpr uint64_t kMinSegmentBytes = 1024;
constexpr uint64_t kMaxSegmentBytes = 1 << 20;
// A segment is also at least this many times as long as the definitions that it repeats.
constexpr uint64_t kSegmentPerRepeat = 8;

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

ChunkWriter::ChunkWriter() : writer_(platform::wallNs() ^ (uint64_t{platform::processId()} << 40)) {}

const uint8_t* ChunkWriter::make(const uint8_t* from, const uint8_t* to, uint64_t maxBytes) {
  chunk_.clear();
  for (; from < to; from += recordSize(from)) {
    const size_t before = chunk_.size();
    // After damage, a reader goes on at the next header. So each segment has one.
    const bool startsSegment = segmentDue();
    if (before == 0 || startsSegment) appendHeader();
    const size_t records = chunk_.size();
    if (startsSegment) startSegment();
    definitions_.write(from, chunk_);
    if (chunk_.size() > maxBytes) {
      chunk_.resize(before);
      // The definitions that were just removed still count as written in this segment, so a new one must
      // start.
      endSegment();
      break;
    }
    for (size_t at = records; at < chunk_.size(); at += recordSize(&chunk_[at])) putChecksum(&chunk_[at]);
    segmentBytes_ += chunk_.size() - before;
    if (static_cast<RecordType>(*from) == RecordType::kFrame) frames_++;
  }
  if (chunk_.size() == kChunkHeaderBytes) chunk_.clear();
  return from;
}

void ChunkWriter::appendHeader() {
  const size_t start = chunk_.size();
  chunk_.insert(chunk_.end(), {'G', 'P', 'U', 'T', 'R', 'A', 'C', 'E'});
  append(chunk_, kFormatVersion);
  append(chunk_, writer_);
  append(chunk_, crc32(&chunk_[start], chunk_.size() - start));
}

bool ChunkWriter::segmentDue() const {
  return segmentEnded_ ||
         segmentBytes_ >= std::max(std::clamp(earlierBytes_, kMinSegmentBytes, kMaxSegmentBytes),
                                   kSegmentPerRepeat * definitions_.repeatedBytes());
}

void ChunkWriter::startSegment() {
  RecordWriter(chunk_, RecordType::kSegment).number(frames_);
  definitions_.startSegment(chunk_);
  earlierBytes_ += std::exchange(segmentBytes_, 0);
  segmentEnded_ = false;
}

}  // namespace gpu_tracer
