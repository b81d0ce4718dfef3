#pragma once

#include <map>
#include <mutex>

#include "trace/format.h"

namespace gpu_tracer {

// The records in one scope, kept until their reader takes them. If the reader stays away, the oldest zones
// are evicted, and it is told how many.
//
// Shared by the stream, which writes, and one reader. Any thread.
class ReaderBuffer {
 public:
  // It keeps at least `zones`, and at most twice as many.
  explicit ReaderBuffer(uint32_t zones) : halfZones_(zones) {}

  // Takes whole records.
  void write(const Bytes& records, uint32_t zones);
  // Whether this mark ends a frame. `source` is the session that made it, or 0 for a present. Several sources
  // may mark the same frames, so a mark counts only if no other has since its source's last one.
  bool endsFrame(uint32_t marker);
  void forgetFrameMarker(uint32_t marker);
  // Appends all that is waiting to `out`.
  void take(Bytes& out);

 private:
  struct Half {
    Bytes records;
    uint64_t zones = 0;
    // The number of frame marks before its first record.
    uint64_t framesBefore = 0;
  };

  void evictOlder();

  const uint32_t halfZones_;
  std::mutex mutex_;
  Half older_;
  Half newer_;
  uint64_t frames_ = 0;
  // For each source, the number of frames after its last mark.
  std::map<uint32_t, uint64_t> framesByMarker_;
  // Of the evicted records: their definitions, and the number of their zones.
  Bytes evictedDefinitions_;
  uint64_t evicted_ = 0;
  bool gap_ = false;
};

}  // namespace gpu_tracer
