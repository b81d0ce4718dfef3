#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "platform/platform.h"
#include "trace/chunk_writer.h"
#include "trace/record_bus.h"
#include "trace/time_filter.h"

namespace gpu_tracer {

// For all the processes that share a file. A trace that keeps the newest is two files of half the size each:
// when the newer is full, it replaces the older.
struct SizeLimit {
  // While another process rotates the file, there is none for a moment.
  platform::AppendFile::Mode joinMode() const {
    return keepsNewest ? platform::AppendFile::Mode::kJoinOrCreate : platform::AppendFile::Mode::kJoin;
  }

  uint64_t bytes = 0;  // 0: none
  bool keepsNewest = false;
};

// Appends the records of one scope to a trace file, which other processes may be appending to as well.
//
// Shared by the runtime, whose collector flushes it, and the session that asked for it. Any thread.
class TraceFile {
 public:
  TraceFile(RecordBus& bus, Scope scope, std::string path, SizeLimit limit = {},
            std::shared_ptr<TimeFilter> filter = {});

  // Returns the system's description of a failure, or an empty string.
  std::string open(platform::AppendFile::Mode mode);
  bool isAt(const std::string& path);
  // Writes a warning to this file alone.
  void warn(std::string_view text);
  // Writes what is waiting. If that fails it says so, and writes no more.
  void flush();
  // Flushes, and marks this process's part as whole. A warning may still follow.
  void finish();
  // Finishes, and writes no more.
  void close();
  // It has no use for new work: it is full, it has failed, or its period is over.
  bool isDone() const { return done_; }

 private:
  void flushLocked(bool last);
  void stop();
  // These return the system's description of a failure, or an empty string.
  std::string writeWaiting();
  std::string appendChunk();
  std::string appendUntilFull();
  std::string appendAndRotate();
  std::string lockNewer();
  std::string reopen();
  // Of the records that leave the file within `maxFileBytes`. Returns the first that does not.
  const uint8_t* makeChunk(const uint8_t* from, const uint8_t* to, uint64_t maxFileBytes);

  RecordBus& bus_;
  const Scope scope_;
  const std::string path_;
  const SizeLimit limit_;
  // Null if the trace has no delay and no duration.
  const std::shared_ptr<TimeFilter> filter_;
  std::atomic<bool> done_{false};

  std::mutex mutex_;
  ChunkWriter chunkWriter_;
  platform::AppendFile file_;
  std::shared_ptr<ReaderBuffer> buffer_;
  Bytes waiting_;
};

}  // namespace gpu_tracer
