#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "platform/platform.h"
#include "trace/chunk_writer.h"
#include "trace/file_form.h"
#include "trace/record_bus.h"
#include "trace/time_filter.h"

namespace gpu_tracer {

// The size limit of a trace, for all the processes that write to it together. A trace that keeps the newest
// work is two files of half the size each. When the newer is full, it replaces the older.
struct SizeLimit {
  // How to open the file. While another process renames a full one, there is none for a moment.
  platform::AppendFile::Mode joinMode() const {
    return keepsNewest ? platform::AppendFile::Mode::kJoinOrCreate : platform::AppendFile::Mode::kJoin;
  }

  uint64_t bytes = 0;  // 0: none
  bool keepsNewest = false;
};

// Appends the records of one scope to a trace file, which other processes may be appending to as well.
//
//   file.open(mode);
//   file.flush();      // every few milliseconds, from the collector
//   file.finish();     // at exit; or close(), when the tracer closes
//
// Shared by the ProcessState and by the session that asked for it. Any thread.
class TraceFile {
 public:
  TraceFile(RecordBus& bus, Scope scope, std::string path, FileForm form, SizeLimit limit = {},
            std::shared_ptr<TimeFilter> filter = {});

  // Returns the system's description of a failure, or an empty string.
  std::string open(platform::AppendFile::Mode mode);
  bool isAt(const std::string& path);
  // Writes a warning to this file alone.
  void warn(std::string_view text);
  // Writes the records that are waiting. If that fails it warns, and writes no more.
  void flush();
  // Flushes, and writes the record which says that this process ended in order. A warning may still follow.
  void finish();
  // Finishes, and writes no more.
  void close();
  // It will take no more work: it is full, writing has failed, or the duration is over.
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
  // Makes a chunk of as many records as keep the file within `maxFileBytes`. Returns the first that is left
  // out.
  const uint8_t* makeChunk(const uint8_t* from, const uint8_t* to, uint64_t maxFileBytes);

  RecordBus& bus_;
  const Scope scope_;
  const std::string path_;
  const SizeLimit limit_;
  // Null if the trace has no delay and no duration.
  const std::shared_ptr<TimeFilter> filter_;
  std::atomic<bool> done_{false};

  std::mutex mutex_;
  FileForm form_;
  ChunkWriter chunkWriter_;
  platform::AppendFile file_;
  std::shared_ptr<ReaderBuffer> buffer_;
  Bytes waiting_;
};

}  // namespace gpu_tracer
