#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "core/stream.h"
#include "platform/platform.h"

namespace gpu_tracer {

// Appends the records of one scope to a trace file, which other processes may be appending to as well.
//
// Shared by the runtime, whose collector flushes it, and the session that asked for it. Any thread.
class TraceFile {
 public:
  TraceFile(Stream& stream, Scope scope, std::string path);

  // Returns the system's description of a failure, or an empty string.
  std::string open(platform::AppendFile::Mode mode);
  // Writes what is waiting, as one chunk. If that fails it says so, and writes no more.
  void flush();
  // Flushes, marks this process's part as whole, and closes the file.
  void finish();

 private:
  void flushLocked(bool last);
  void startSegment(Bytes& chunk);
  // Fills in the checksums of the records from `from` on, and keeps those that a new segment must repeat.
  void seal(Bytes& chunk, size_t from);

  Stream& stream_;
  const Scope scope_;
  const std::string path_;
  // Tells this process's chunks from others', and from those of the same process id before an exec.
  const uint64_t writer_;

  std::mutex mutex_;
  platform::AppendFile file_;
  std::shared_ptr<Feed> feed_;
  Bytes waiting_;
  Bytes chunk_;
  size_t segmentBytes_ = 0;
  Bytes definitions_;
  std::deque<Bytes> clocks_;
  uint64_t frames_ = 0;
};

}  // namespace gpu_tracer
