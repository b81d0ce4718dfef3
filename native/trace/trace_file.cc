#include "trace/trace_file.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "trace/field_reader.h"

namespace gpu_tracer {
namespace {

// If the disk stalls, the zones beyond twice this many are evicted.
constexpr uint32_t kBacklogZones = 1 << 21;
// This much of a size limit is reserved for the records in which each process says that it has stopped. A
// process that finds no room for those looks as if it had been killed.
constexpr uint64_t kFinalRecordsBytes = 4096;
// A program takes less than this to close all its descriptors and open others.
constexpr std::chrono::milliseconds kClosingTime{50};
// As in lib/format/records.ts.
constexpr const char* kOlderSuffix = ".older";

// Returns the records that replace one which is too large for any file: the count of its zones, and a
// warning.
Bytes noteOfLoss(const uint8_t* record) {
  FieldReader fields(record);
  uint64_t zones = 0;
  if (fields.type() == RecordType::kSubmission || fields.type() == RecordType::kSubmissionPart)
    fields.forEachZone([&zones](uint64_t /*name*/, uint64_t /*stack*/) { zones++; });
  Bytes note;
  RecordWriter(note, RecordType::kEvicted).number(zones);
  RecordWriter(note, RecordType::kWarning)
      .text("Some zones are left out, because their names alone would fill the trace. Raise --max-size.");
  return note;
}

}  // namespace

TraceFile::TraceFile(RecordBus& bus, Scope scope, std::string path, FileForm form, SizeLimit limit,
                     std::shared_ptr<TimeFilter> filter)
    : bus_(bus),
      scope_(scope),
      path_(std::move(path)),
      limit_(limit),
      filter_(std::move(filter)),
      form_(std::move(form)) {}

std::string TraceFile::open(platform::AppendFile::Mode mode) {
  const std::lock_guard lock(mutex_);
  std::string failure = file_.open(path_, mode);
  if (!failure.empty()) return failure;
  buffer_ = bus_.addReader(scope_, kBacklogZones, true, filter_);
  flushLocked(false);
  return {};
}

bool TraceFile::isAt(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return buffer_ && file_.isAt(path);
}

void TraceFile::warn(std::string_view text) {
  Bytes record;
  RecordWriter(record, RecordType::kWarning).text(text);
  const std::lock_guard lock(mutex_);
  if (buffer_) buffer_->write(record, 0);
  flushLocked(false);
}

void TraceFile::flush() {
  const std::lock_guard lock(mutex_);
  flushLocked(false);
}

void TraceFile::finish() {
  const std::lock_guard lock(mutex_);
  flushLocked(true);
}

void TraceFile::close() {
  const std::lock_guard lock(mutex_);
  flushLocked(true);
  stop();
}

void TraceFile::stop() {
  done_ = true;
  buffer_ = nullptr;
  file_.close();
}

void TraceFile::flushLocked(bool last) {
  if (!buffer_) return;
  waiting_.clear();
  done_ = filter_ && filter_->isOver();
  buffer_->take(waiting_);
  form_.applyTo(waiting_);
  if (last) RecordWriter(waiting_, RecordType::kEnd).uint64(platform::hostNs());
  if (waiting_.empty()) return;

  std::string failure = writeWaiting();
  // The program has closed the descriptor since that was checked. A ring may have taken some of the records.
  if (!failure.empty() && !file_.isOpen() && !limit_.keepsNewest) failure = writeWaiting();
  if (failure.empty()) return;
  stop();
  const std::string message =
      "Cannot write the trace " + path_ + ": " + failure +
      ". The program goes on, and the trace ends here. Make room, or choose another path.";
  if (scope_.session != 0) {
    bus_.warn({0, false, scope_.session}, message);
  } else {
    platform::printError("gpu-tracer: " + message + "\n");
  }
}

std::string TraceFile::writeWaiting() {
  // A program may close every descriptor, as a daemon does.
  if (!file_.isOpen()) {
    // It may be opening files of its own by now, and could put one in the place of a new descriptor.
    std::this_thread::sleep_for(kClosingTime);
    const std::string failure = reopen();
    if (!failure.empty()) return "the program closed its descriptor, and opening it again failed: " + failure;
  }
  if (limit_.bytes != 0) return limit_.keepsNewest ? appendAndRotate() : appendUntilFull();
  chunkWriter_.make(waiting_.data(), waiting_.data() + waiting_.size());
  return appendChunk();
}

std::string TraceFile::appendChunk() {
  return file_.append(chunkWriter_.chunk().data(), chunkWriter_.chunk().size());
}

const uint8_t* TraceFile::makeChunk(const uint8_t* from, const uint8_t* to, uint64_t maxFileBytes) {
  return chunkWriter_.make(from, to, maxFileBytes - std::min(maxFileBytes, file_.size()));
}

std::string TraceFile::appendUntilFull() {
  std::string failure = file_.lock();
  if (!failure.empty()) return failure;
  const uint8_t* const end = waiting_.data() + waiting_.size();
  const bool full =
      makeChunk(waiting_.data(), end, limit_.bytes - std::min(limit_.bytes, kFinalRecordsBytes)) < end;
  failure = appendChunk();
  if (full && failure.empty()) {
    waiting_.clear();
    RecordWriter(waiting_, RecordType::kSkipped).number(static_cast<uint8_t>(SkipReason::kFull)).number(0);
    RecordWriter(waiting_, RecordType::kEnd).uint64(platform::hostNs());
    makeChunk(waiting_.data(), waiting_.data() + waiting_.size(), limit_.bytes);
    failure = appendChunk();
  }
  file_.unlock();
  if (full) stop();
  return failure;
}

std::string TraceFile::appendAndRotate() {
  const uint8_t* const end = waiting_.data() + waiting_.size();
  std::string failure;
  for (const uint8_t* from = waiting_.data(); from < end && failure.empty();) {
    if (failure = lockNewer(); !failure.empty()) break;
    const uint8_t* next = makeChunk(from, end, limit_.bytes / 2);
    const bool fitsNowhere = next == from && file_.size() == 0;
    if (fitsNowhere) {
      const Bytes note = noteOfLoss(from);
      chunkWriter_.make(note.data(), note.data() + note.size());
      next += recordSize(from);
    }
    failure = appendChunk();
    if (failure.empty() && next < end && !fitsNowhere && file_.size() > 0)
      failure = platform::replaceFile(path_, path_ + kOlderSuffix);
    file_.unlock();
    from = next;
  }
  return failure;
}

std::string TraceFile::lockNewer() {
  std::string failure = file_.lock();
  while (failure.empty() && !file_.isAt(path_)) {
    failure = reopen();
    if (failure.empty()) failure = file_.lock();
  }
  return failure;
}

std::string TraceFile::reopen() {
  chunkWriter_.endSegment();
  return file_.open(path_, limit_.joinMode());
}

}  // namespace gpu_tracer
