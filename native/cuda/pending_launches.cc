#include "cuda/pending_launches.h"

#include <algorithm>
#include <utility>

#include "cuda/device.h"
#include "cuda/submission.h"
#include "util/containers.h"

namespace gpu_tracer::cuda {
namespace {

// Only of a kernel is it known how many records it has.
bool hasOnlyRecord(const Launch& launch) {
  return launch.what == Launches::kKernel && launch.marker.queuedNs == 0 && !launch.work.empty();
}

// Why a launch that is about to be published lacks records or times, if it does. `forced` is the reason for a
// forced flush.
DropReason lossOf(const Launch& launch, DropReason forced, const Delivery& delivery) {
  const bool lacksMarker = launch.marker.queuedNs != 0 && launch.marker.startNs == 0;
  const auto lacksTimes = [](const Work& work) { return work.endNs == 0; };
  const bool isUnfinished = lacksMarker || std::any_of(launch.work.begin(), launch.work.end(), lacksTimes) ||
                            (!hasOnlyRecord(launch) && !delivery.isComplete(launch.call));
  if (isUnfinished && forced != DropReason::kNone) return forced;
  if (lacksMarker || (isUnfinished && delivery.cutShort)) return DropReason::kOtherProfiler;
  if (launch.work.empty()) return launch.lossIfEmpty;
  // If a graph is older than the tracing, CUPTI records a conditional body only once in each launch, however
  // often it ran. Such a record lacks the graph's id, unless the graph has nothing else and so nothing in its
  // own stream.
  const bool isOnlyBody =
      launch.unrecorded == Unrecorded::kPossible && launch.ranElsewhere && !launch.ranInStream;
  return isOnlyBody ? DropReason::kNoRecord : DropReason::kNone;
}

}  // namespace

void PendingLaunches::begin(uint32_t correlation) {
  const std::lock_guard lock(launchMutex_);
  unreturned_.push_back(correlation);
}

void PendingLaunches::end(uint32_t correlation, std::optional<Launch> launch, const HostSpan& span) {
  {
    const std::lock_guard lock(launchMutex_);
    eraseIf(unreturned_, [correlation](uint32_t each) { return each == correlation; });
    if (span.thread) spans_.push_back(span);
    if (launch) {
      const Stream& stream = *launch->stream;
      launch->sequence = process_.bus().numberSubmissions(stream.device().origin(), stream.id(), 1).first;
      launched_.push_back(std::move(*launch));
    }
  }
  process_.wakeCollector();
}

void PendingLaunches::noteGap() {
  const std::lock_guard collectLock(collectMutex_);
  takeLaunches();
  lastUnseen_.reset();
  const std::lock_guard lock(launchMutex_);
  unreturned_.clear();
}

bool PendingLaunches::collect() {
  const std::lock_guard lock(collectMutex_);
  pass(false);
  return !streams_.empty() || buffers_.hasRecords();
}

void PendingLaunches::abandon() {
  const std::lock_guard lock(collectMutex_);
  pass(true);
}

void PendingLaunches::stop() {
  const std::lock_guard lock(collectMutex_);
  pass(true);
  buffers_.stop();
}

uint64_t PendingLaunches::count(const Device& device, uint64_t sequence) {
  const std::lock_guard lock(collectMutex_);
  takeLaunches();
  uint64_t total = 0;
  for (const Stream* stream : streams_) {
    if (&stream->device() != &device) continue;
    const std::deque<Launch>& pending = stream->pending();
    const auto isEarlier = [sequence](const Launch& launch) { return launch.sequence < sequence; };
    total += static_cast<uint64_t>(std::partition_point(pending.begin(), pending.end(), isEarlier) -
                                   pending.begin());
  }
  return total;
}

// A forced flush brings the finished work that waits behind a running kernel, and loses the running work.
// Returns the reason to give for that, or kNone if there is no need.
DropReason PendingLaunches::whyForced(bool last) const {
  if (last) return DropReason::kUnfinished;
  for (const Stream* stream : streams_) {
    const Device& device = stream->device();
    if (stream->pending().empty()) continue;
    if (device.isLost()) return DropReason::kUnfinished;
    if (byCorrelation_.size() > device.maxPendingZones()) return DropReason::kLimit;
  }
  return DropReason::kNone;
}

void PendingLaunches::pass(bool last) {
  takeLaunches();
  const DropReason forced = whyForced(last);
  if (!byCorrelation_.empty() || buffers_.hasRecords()) {
    buffers_.flush(forced != DropReason::kNone, delivery_);
    // This comes after the flush, so that the call of every record that was delivered is known.
    assignWork(takeLaunches());
    narrowUnread();
    noteLosses(forced);
  }
  if (const char* warning = takeRangeWarning()) process_.bus().warn({}, warning);
  for (Stream* stream : streams_) publishFinished(*stream, forced, last);
  for (auto stream = streams_.begin(); stream != streams_.end();) {
    const bool isActive = (*stream)->endLabels(last) || !(*stream)->pending().empty();
    stream = isActive ? std::next(stream) : streams_.erase(stream);
  }
}

std::vector<uint32_t> PendingLaunches::takeLaunches() {
  std::vector<uint32_t> unreturned;
  {
    const std::lock_guard lock(launchMutex_);
    taken_.swap(launched_);
    takenSpans_.swap(spans_);
    unreturned = unreturned_;
  }
  for (Launch& each : taken_) {
    Launch& launch = each.stream->add(std::move(each));
    streams_.insert(launch.stream);
    if (!lastUnseen_) lastUnseen_ = launch.correlation;
    byCorrelation_[launch.correlation] = &launch;
    if (launch.graph != 0) bodies_.addLaunch(launch);
  }
  taken_.clear();
  for (const HostSpan& span : takenSpans_) process_.hostSpans().publish({}, span);
  takenSpans_.clear();
  return unreturned;
}

void PendingLaunches::assignWork(const std::vector<uint32_t>& unreturned) {
  for (const uint32_t correlation : std::exchange(justEnded_, {})) {
    if (const auto launch = byCorrelation_.find(correlation); launch != byCorrelation_.end())
      launch->second->marker.flushedNs = delivery_.flush.untilNs;
  }
  uint64_t unknown = 0;
  eraseIf(delivery_.records, [&](const WorkRecord& record) {
    if (record.correlation == 0 && record.graph != 0) {
      bodies_.addRun(record.graph, named(record, nullptr));
      return true;
    }
    if (const auto launch = byCorrelation_.find(record.correlation); launch != byCorrelation_.end()) {
      assign(record, *launch->second);
      return true;
    }
    // A synchronous copy finishes before its call returns. Its record waits for the next pass.
    if (std::find(unreturned.begin(), unreturned.end(), record.correlation) != unreturned.end()) return false;
    const bool isFromGap = record.correlation != 0 && (!lastUnseen_ || record.correlation <= *lastUnseen_);
    if (!isFromGap && !record.isEndMarker) unknown++;
    return true;
  });
  if (unreturned.empty()) unknown += bodies_.takeStrays();
  countUntimed(DropReason::kUnknownLaunch, unknown);
}

void PendingLaunches::assign(const WorkRecord& record, Launch& launch) {
  if (record.isEndMarker && launch.marker.queuedNs != 0) {
    launch.marker.startNs = record.work.startNs;
    if (launch.graph != 0) justEnded_.push_back(launch.correlation);
    return;
  }
  launch.work.push_back(named(record, launch.nameInDriver));
  (record.stream == launch.streamId ? launch.ranInStream : launch.ranElsewhere) = true;
  // It is from a conditional body, which lossOf() explains.
  if (launch.unrecorded == Unrecorded::kPossible && record.isGraphNode && record.graph == 0)
    launch.loss = DropReason::kNoRecord;
  if (code_.anyLaunchesWork() && record.kernel.name != nullptr && code_.launchesWork(*record.kernel.name))
    launch.unrecorded = Unrecorded::kLaunchedByGpu;
}

Work PendingLaunches::named(const WorkRecord& record, const void* nameInDriver) {
  Work work = record.work;
  if (work.kind == Kind::kDispatch) work.name = kernels_.nameOf(record.kernel, nameInDriver);
  return work;
}

// What is left to read of a buffer was written after the call of its first such record began.
void PendingLaunches::narrowUnread() {
  std::vector<Delivery::Unread>& unread = delivery_.unread;
  for (Delivery::Unread& buffer : unread) {
    if (const auto launch = byCorrelation_.find(buffer.correlation); launch != byCorrelation_.end())
      buffer.written.fromNs = std::max(buffer.written.fromNs, launch->second->call.fromNs);
  }
  std::sort(unread.begin(), unread.end(),
            [](const auto& a, const auto& b) { return a.written.fromNs < b.written.fromNs; });
}

void PendingLaunches::noteLosses(DropReason forced) {
  // Such a launch may have to wait for an earlier one of its graph, until after this pass.
  for (const uint32_t correlation : justEnded_) {
    Launch& launch = *byCorrelation_.at(correlation);
    if (launch.marker.startNs == 0) launch.loss = forced;
  }
  countUntimed(DropReason::kDroppedByDriver, delivery_.dropped);
  if (delivery_.dropped == 0 && !delivery_.takenOver) return;
  for (const auto& [correlation, launch] : byCorrelation_)
    launch->loss = delivery_.takenOver ? DropReason::kOtherProfiler : DropReason::kDroppedByDriver;
}

bool PendingLaunches::isComplete(const Launch& launch) const {
  if (hasOnlyRecord(launch)) return true;
  if (!delivery_.isComplete(launch.call)) return false;
  if (launch.graph == 0) return true;
  if (!bodies_.isNext(launch)) return false;
  if (launch.marker.startNs == 0 || delivery_.takenOver) return true;
  // CUPTI writes the records of a body during a flush, and it may have looked for them just before the graph
  // ended. Before version 13 they share their buffer with later launches.
  const uint64_t flushedNs = launch.marker.flushedNs;
  return flushedNs != 0 &&
         (cupti_.version >= kCuda13 || delivery_.isComplete({launch.call.fromNs, flushedNs}));
}

void PendingLaunches::publishFinished(Stream& stream, DropReason forced, bool last) {
  while (!stream.pending().empty()) {
    Launch& launch = stream.oldest();
    // The last flush is forced, so it has brought all that there is.
    if (!last && !isComplete(launch)) return;
    if (hasOnlyRecord(launch)) launch.loss = DropReason::kNone;
    if (launch.graph != 0) bodies_.finishLaunch(launch);
    if (launch.loss == DropReason::kNone) launch.loss = lossOf(launch, forced, delivery_);
    byCorrelation_.erase(launch.correlation);
    stream.publishOldest();
  }
}

void PendingLaunches::countUntimed(DropReason reason, uint64_t count) {
  if (count == 0) return;
  Bytes record;
  record.reserve(kRecordHeaderBytes + 2 * kMaxVarintBytes);
  putUntimedWork(record, reason, count);
  process_.bus().publishAt({}, platform::hostNs(), record);
}

}  // namespace gpu_tracer::cuda
