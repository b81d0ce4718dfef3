#pragma once

#include <deque>

#include "core/records.h"

namespace gpu_tracer {

// Wraps one process's records as the chunks of a trace file: with a header and checksums, and now and then
// the start of a segment, which repeats all that a reader needs to begin there.
//
// Owned by a trace file, and guarded by its lock.
class Chunker {
 public:
  Chunker();

  // Of whole records. Valid until the next call.
  const Bytes& make(const uint8_t* from, const uint8_t* to);
  // The most that the next chunk will add to its records.
  size_t overheadBytes() const;
  // The next chunk starts a segment.
  void endSegment() { segmentBytes_ = SIZE_MAX; }

 private:
  bool segmentDue() const;
  void startSegment();
  // Fills in the checksums of the records from `from` on, and keeps those that a new segment must repeat.
  void seal(size_t from);

  // Tells this process's chunks from others', and from those of the same process id before an exec.
  const uint64_t writer_;
  Bytes chunk_;
  size_t segmentBytes_ = 0;
  Bytes definitions_;
  std::deque<Bytes> clocks_;
  uint64_t frames_ = 0;
};

}  // namespace gpu_tracer
