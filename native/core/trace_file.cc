#include "core/trace_file.h"

#include <cstdio>
#include <utility>

#include "core/crc32.h"

namespace gpu_tracer {
namespace {

// If the disk stalls, the zones beyond twice this many are evicted.
constexpr uint32_t kBacklogZones = 1 << 21;
// A segment is at least this long, and long enough that repeating the definitions adds at most an eighth.
constexpr size_t kSegmentBytes = size_t{1} << 20;
constexpr size_t kRepeatedClocks = 16;

template <typename T>
void append(Bytes& out, const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  out.insert(out.end(), first, first + sizeof value);
}

void appendChunkHeader(Bytes& out, uint64_t writer) {
  out = {'G', 'P', 'U', 'T', 'R', 'A', 'C', 'E'};
  append(out, kFormatVersion);
  append(out, writer);
  append(out, crc32(out.data(), out.size()));
}

void putChecksum(uint8_t* record) {
  const uint32_t crc =
      crc32(record + kRecordHeaderBytes, recordSize(record) - kRecordHeaderBytes, crc32(record, 4));
  std::memcpy(record + 4, &crc, sizeof crc);
}

}  // namespace

TraceFile::TraceFile(Stream& stream, Scope scope, std::string path)
    : stream_(stream),
      scope_(scope),
      path_(std::move(path)),
      writer_(platform::wallNs() ^ (uint64_t{platform::processId()} << 40)) {}

std::string TraceFile::open(platform::AppendFile::Mode mode) {
  const std::lock_guard lock(mutex_);
  std::string failure = file_.open(path_, mode);
  if (!failure.empty()) return failure;
  feed_ = stream_.openFeed(scope_, kBacklogZones);
  flushLocked(false);
  return {};
}

void TraceFile::flush() {
  const std::lock_guard lock(mutex_);
  flushLocked(false);
}

void TraceFile::finish() {
  const std::lock_guard lock(mutex_);
  flushLocked(true);
  feed_ = nullptr;
  file_.close();
}

void TraceFile::flushLocked(bool last) {
  if (!feed_) return;
  waiting_.clear();
  feed_->take(waiting_);
  if (last) RecordWriter(waiting_, RecordType::kEnd).uint64(platform::hostNs());
  if (waiting_.empty()) return;

  appendChunkHeader(chunk_, writer_);
  if (segmentBytes_ >= std::max(kSegmentBytes, 8 * definitions_.size())) startSegment(chunk_);
  const size_t from = chunk_.size();
  chunk_.insert(chunk_.end(), waiting_.begin(), waiting_.end());
  seal(chunk_, from);
  segmentBytes_ += waiting_.size();

  const std::string failure = file_.append(chunk_.data(), chunk_.size());
  if (failure.empty()) return;
  feed_ = nullptr;
  file_.close();
  const std::string message =
      "Cannot write the trace " + path_ + ": " + failure +
      ". The program goes on, and the trace ends here. Make room, or choose another path.";
  if (scope_.session != 0) {
    stream_.warn({0, false, scope_.session}, message);
  } else {
    static_cast<void>(std::fprintf(stderr, "gpu-tracer: %s\n", message.c_str()));
  }
}

void TraceFile::startSegment(Bytes& chunk) {
  const size_t start = chunk.size();
  RecordWriter(chunk, RecordType::kSegment).number(frames_);
  putChecksum(&chunk[start]);
  chunk.insert(chunk.end(), definitions_.begin(), definitions_.end());
  for (const Bytes& clock : clocks_) chunk.insert(chunk.end(), clock.begin(), clock.end());
  segmentBytes_ = 0;
}

void TraceFile::seal(Bytes& chunk, size_t from) {
  for (uint8_t* record = chunk.data() + from; record < chunk.data() + chunk.size();
       record += recordSize(record)) {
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
