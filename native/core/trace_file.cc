#include "core/trace_file.h"

#include <cstdio>
#include <utility>

namespace gpu_tracer {
namespace {

// If the disk stalls, the zones beyond twice this many are evicted.
constexpr uint32_t kBacklogZones = 1 << 21;
// Of a size limit, this is left for each process to say that it has stopped. One that finds no room for that
// seems to have been killed.
constexpr uint64_t kLastWordsBytes = 4096;
// As in lib/trace/format.ts.
constexpr const char* kOlderSuffix = ".older";

}  // namespace

TraceFile::TraceFile(Stream& stream, Scope scope, std::string path, SizeLimit limit, Period period)
    : stream_(stream), scope_(scope), path_(std::move(path)), limit_(limit), period_(std::move(period)) {}

std::string TraceFile::open(platform::AppendFile::Mode mode) {
  const std::lock_guard lock(mutex_);
  std::string failure = file_.open(path_, mode);
  if (!failure.empty()) return failure;
  feed_ = stream_.openFeed(scope_, kBacklogZones);
  flushLocked(false);
  return {};
}

void TraceFile::flush() {
  const std::lock_guard lock(mutex_);
  flushLocked(false);
}

void TraceFile::finish() {
  const std::lock_guard lock(mutex_);
  flushLocked(true);
  stop();
}

void TraceFile::stop() {
  sated_ = true;
  feed_ = nullptr;
  file_.close();
}

void TraceFile::flushLocked(bool last) {
  if (!feed_) return;
  waiting_.clear();
  feed_->take(waiting_);
  period_.filter(waiting_);
  sated_ = period_.over();
  if (last) RecordWriter(waiting_, RecordType::kEnd).uint64(platform::hostNs());
  if (waiting_.empty()) return;

  const std::string failure = limit_.bytes == 0 ? append(waiting_.data(), waiting_.data() + waiting_.size())
                              : limit_.keepsNewest ? appendAndRotate()
                                                   : appendUntilFull();
  if (failure.empty()) return;
  stop();
  const std::string message =
      "Cannot write the trace " + path_ + ": " + failure +
      ". The program goes on, and the trace ends here. Make room, or choose another path.";
  if (scope_.session != 0) {
    stream_.warn({0, false, scope_.session}, message);
  } else {
    static_cast<void>(std::fprintf(stderr, "gpu-tracer: %s\n", message.c_str()));
  }
}

std::string TraceFile::append(const uint8_t* from, const uint8_t* to) {
  const Bytes& chunk = chunker_.make(from, to);
  return file_.append(chunk.data(), chunk.size());
}

const uint8_t* TraceFile::fitting(const uint8_t* from, uint64_t bytes) const {
  const uint8_t* const end = waiting_.data() + waiting_.size();
  uint64_t size = file_.size() + chunker_.overheadBytes();
  while (from < end && (size += recordSize(from)) <= bytes) from += recordSize(from);
  return from;
}

std::string TraceFile::appendUntilFull() {
  std::string failure = file_.lock();
  if (!failure.empty()) return failure;
  const uint8_t* const first = waiting_.data();
  auto size =
      static_cast<size_t>(fitting(first, limit_.bytes - std::min(limit_.bytes, kLastWordsBytes)) - first);
  const bool full = size < waiting_.size();
  if (full) {
    // What follows must belong to a process.
    if (size == 0 && static_cast<RecordType>(*first) == RecordType::kProcess) size = recordSize(first);
    waiting_.resize(size);
    RecordWriter(waiting_, RecordType::kSkipped).number(static_cast<uint8_t>(SkipReason::kFull)).number(0);
    RecordWriter(waiting_, RecordType::kEnd).uint64(platform::hostNs());
  }
  const uint8_t* const end = waiting_.data() + waiting_.size();
  if (fitting(waiting_.data(), limit_.bytes) == end) failure = append(waiting_.data(), end);
  file_.unlock();
  if (full) stop();
  return failure;
}

std::string TraceFile::appendAndRotate() {
  const uint8_t* const end = waiting_.data() + waiting_.size();
  std::string failure;
  for (const uint8_t* from = waiting_.data(); from < end && failure.empty();) {
    if (failure = lockNewer(); !failure.empty()) break;
    const uint8_t* to = fitting(from, limit_.bytes / 2);
    // A record that no file has room for is kept all the same: it is the newest.
    if (to == from && file_.size() == 0) to += recordSize(from);
    failure = to > from ? append(from, to) : platform::replaceFile(path_, path_ + kOlderSuffix);
    file_.unlock();
    from = to;
  }
  return failure;
}

std::string TraceFile::lockNewer() {
  std::string failure = file_.lock();
  while (failure.empty() && !file_.isAt(path_)) {
    chunker_.endSegment();
    failure = file_.open(path_, platform::AppendFile::Mode::kJoinOrCreate);
    if (failure.empty()) failure = file_.lock();
  }
  return failure;
}

}  // namespace gpu_tracer
