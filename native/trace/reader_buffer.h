#pragma once

#include <map>
#include <mutex>

#include "trace/format.h"

namespace gpu_tracer {

// The records that wait for one reader. If the reader takes none for too long, the oldest zones are evicted,
// and the reader is told how many. Definitions are never evicted.
//
// Shared by the RecordBus, which writes, and the reader. Any thread.
class ReaderBuffer {
 public:
  // It keeps at least `zones`, and at most twice as many.
  explicit ReaderBuffer(uint32_t zones) : halfZones_(zones) {}

  // Appends whole records, which hold this many zones.
  void write(const Bytes& records, uint32_t zones);
  // Whether a frame mark counts. `marker` is the session that made it, or 0 for a present. Several markers
  // may mark the same frames, so a mark counts only if no other marker's has counted since this marker's last
  // one.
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
  // For each marker, how many frames there were after its last mark.
  std::map<uint32_t, uint64_t> framesByMarker_;
  // What is kept of the evicted records: their definitions, and the number of their zones.
  Bytes evictedDefinitions_;
  uint64_t evicted_ = 0;
  bool gap_ = false;
};

}  // namespace gpu_tracer
