#pragma once

#include <map>
#include <mutex>

#include "core/records.h"

namespace gpu_tracer {

// Whose business a record is. All zero: everyone's.
struct Topic {
  uint32_t device = 0;
  // The device is one that the layer sees.
  bool attached = false;
  // Windows and frame marks belong to the session that made them.
  uint32_t session = 0;
};

// What a session watches.
struct Scope {
  // 0 for `gpu-tracer run`, which watches everything.
  uint32_t session = 0;
  // 0 for every device that the layer sees.
  uint32_t device = 0;

  bool includes(const Topic& topic) const {
    if (session == 0) return true;
    if (topic.session != 0) return topic.session == session;
    return topic.device == 0 || (device != 0 ? topic.device == device : topic.attached);
  }
};

// The records in one scope, kept until their reader takes them. If the reader stays away, the oldest zones
// are evicted, and it is told how many.
//
// Shared by the stream, which writes, and one reader. Any thread.
class Feed {
 public:
  // It keeps at least `zones`, and at most twice as many.
  Feed(Scope scope, uint32_t zones) : scope_(scope), halfZones_(zones) {}

  const Scope& scope() const { return scope_; }

  // Takes whole records.
  void write(const Bytes& records, uint32_t zones);
  // Whether this mark ends a frame. `source` is the session that made it, or 0 for a present. Several sources
  // may mark the same frames, so a mark counts only if no other has since its source's last one.
  bool endsFrame(uint32_t source);
  void forgetFrameSource(uint32_t source);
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

  const Scope scope_;
  const uint32_t halfZones_;
  std::mutex mutex_;
  Half older_;
  Half newer_;
  uint64_t frames_ = 0;
  // For each source, the number of frames after its last mark.
  std::map<uint32_t, uint64_t> frameSources_;
  // Of the evicted records: their definitions, and the number of their zones.
  Bytes salvaged_;
  uint64_t evicted_ = 0;
  bool gap_ = false;
};

}  // namespace gpu_tracer
