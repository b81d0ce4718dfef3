#pragma once

#include "trace/segment_definitions.h"

namespace gpu_tracer {

// Wraps one process's records as the chunks of a trace file. It adds headers and checksums, and now and then
// starts a segment, which is a place from which a reader can begin.
//
// Owned by a TraceFile, and guarded by its lock.
class ChunkWriter {
 public:
  ChunkWriter();

  // Makes a chunk of as many records as fit in `maxBytes`, and returns the first that it left out. If it left
  // any out, the next chunk starts a segment.
  const uint8_t* make(const uint8_t* from, const uint8_t* to, uint64_t maxBytes = UINT64_MAX);
  // The chunk that make() made last. It is empty if no record fitted.
  const Bytes& chunk() const { return chunk_; }
  // The next chunk starts a segment.
  void endSegment() { segmentEnded_ = true; }

 private:
  void appendHeader();
  bool segmentDue() const;
  void startSegment();

  // A number that is unique to this process. It differs before and after an exec, although the process id
  // does not.
  const uint64_t writer_;
  Bytes chunk_;
  SegmentDefinitions definitions_;
  uint64_t earlierBytes_ = 0;
  uint64_t segmentBytes_ = 0;
  bool segmentEnded_ = false;
  uint64_t frames_ = 0;
};

}  // namespace gpu_tracer
