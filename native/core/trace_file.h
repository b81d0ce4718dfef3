#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "core/chunker.h"
#include "core/period.h"
#include "core/stream.h"
#include "platform/platform.h"

namespace gpu_tracer {

// For all the processes that share a file. A trace that keeps the newest is two files of half the size each:
// when the newer is full, it replaces the older.
struct SizeLimit {
  uint64_t bytes = 0;  // 0: none
  bool keepsNewest = false;
};

// Appends the records of one scope to a trace file, which other processes may be appending to as well.
//
// Shared by the runtime, whose collector flushes it, and the session that asked for it. Any thread.
class TraceFile {
 public:
  TraceFile(Stream& stream, Scope scope, std::string path, SizeLimit limit = {}, Period period = {});

  // Returns the system's description of a failure, or an empty string.
  std::string open(platform::AppendFile::Mode mode);
  // Writes what is waiting. If that fails it says so, and writes no more.
  void flush();
  // Flushes, marks this process's part as whole, and closes the file.
  void finish();
  // It has no use for new work: it is full, it has failed, or its period is over.
  bool sated() const { return sated_; }

 private:
  void flushLocked(bool last);
  void stop();
  // These return the system's description of a failure, or an empty string.
  std::string append(const uint8_t* from, const uint8_t* to);
  std::string appendUntilFull();
  std::string appendAndRotate();
  std::string lockNewer();
  // The end of the records from `from` on that leave the file within `bytes`.
  const uint8_t* fitting(const uint8_t* from, uint64_t bytes) const;

  Stream& stream_;
  const Scope scope_;
  const std::string path_;
  const SizeLimit limit_;
  std::atomic<bool> sated_{false};

  std::mutex mutex_;
  Period period_;
  Chunker chunker_;
  platform::AppendFile file_;
  std::shared_ptr<Feed> feed_;
  Bytes waiting_;
};

}  // namespace gpu_tracer
