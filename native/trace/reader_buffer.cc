#include "trace/reader_buffer.h"

#include <utility>

#include "trace/record_writer.h"

namespace gpu_tracer {
namespace {

// The buffer is limited in bytes too, because some records hold no zones, such as frame marks and counter
// samples.
constexpr size_t kBytesPerZone = 32;

void moveAll(Bytes& from, Bytes& to) {
  if (to.empty()) {
    to.swap(from);
  } else {
    to.insert(to.end(), from.begin(), from.end());
  }
  from.clear();
}

// Whether later records depend on records of this type.
bool isDefinition(RecordType type) {
  return type == RecordType::kProcess || type == RecordType::kDevice || type == RecordType::kQueue ||
         type == RecordType::kName || type == RecordType::kCounter || type == RecordType::kWarning ||
         type == RecordType::kKernel || type == RecordType::kStackFrame || type == RecordType::kThread;
}

}  // namespace

void ReaderBuffer::write(const Bytes& records, uint32_t zones) {
  if (records.empty()) return;
  const std::lock_guard lock(mutex_);
  if (newer_.zones >= halfZones_ || newer_.records.size() >= halfZones_ * kBytesPerZone) {
    evictOlder();
    std::swap(older_, newer_);
    newer_.framesBefore = frames_;
  }
  newer_.records.insert(newer_.records.end(), records.begin(), records.end());
  newer_.zones += zones;
  if (static_cast<RecordType>(records[0]) == RecordType::kFrame) frames_++;
}

bool ReaderBuffer::endsFrame(uint32_t marker) {
  const std::lock_guard lock(mutex_);
  const auto known = framesByMarker_.find(marker);
  const bool ends = known != framesByMarker_.end() ? known->second == frames_ : framesByMarker_.empty();
  framesByMarker_[marker] = frames_ + (ends ? 1 : 0);
  return ends;
}

void ReaderBuffer::forgetFrameMarker(uint32_t marker) {
  const std::lock_guard lock(mutex_);
  framesByMarker_.erase(marker);
}

void ReaderBuffer::take(Bytes& out) {
  const std::lock_guard lock(mutex_);
  if (gap_) {
    moveAll(evictedDefinitions_, out);
    RecordWriter(out, RecordType::kEvicted).number(std::exchange(evicted_, 0));
    RecordWriter(out, RecordType::kSegment).number(older_.framesBefore);
    gap_ = false;
  }
  if (!older_.records.empty()) moveAll(older_.records, out);
  moveAll(newer_.records, out);
  older_.zones = newer_.zones = 0;
  newer_.framesBefore = frames_;
}

void ReaderBuffer::evictOlder() {
  const uint8_t* const end = older_.records.data() + older_.records.size();
  for (const uint8_t* record = older_.records.data(); record < end; record += recordSize(record)) {
    if (isDefinition(static_cast<RecordType>(*record))) {
      evictedDefinitions_.insert(evictedDefinitions_.end(), record, record + recordSize(record));
    } else {
      gap_ = true;
    }
  }
  gap_ = gap_ || !evictedDefinitions_.empty();
  evicted_ += std::exchange(older_.zones, 0);
  older_.records.clear();
}

}  // namespace gpu_tracer
