#include "cuda/pending_launches.h"

#include <algorithm>

#include "cuda/device.h"
#include "util/containers.h"

namespace gpu_tracer::cuda {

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
    noteLosses();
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
  }
  taken_.clear();
  for (const HostSpan& span : takenSpans_) process_.hostSpans().publish({}, span);
  takenSpans_.clear();
  return unreturned;
}

void PendingLaunches::assignWork(const std::vector<uint32_t>& unreturned) {
  uint64_t unknown = 0;
  eraseIf(delivery_.work, [&](const Work& work) {
    if (const auto launch = byCorrelation_.find(work.correlation); launch != byCorrelation_.end()) {
      launch->second->work.push_back(work);
      return true;
    }
    // A synchronous copy finishes before its call returns. Its record waits for the next pass.
    if (std::find(unreturned.begin(), unreturned.end(), work.correlation) != unreturned.end()) return false;
    if (lastUnseen_ && work.correlation > *lastUnseen_) unknown++;
    return true;
  });
  countUntimed(DropReason::kUnknownLaunch, unknown);
}

void PendingLaunches::noteLosses() {
  countUntimed(DropReason::kDroppedByDriver, delivery_.dropped);
  if (delivery_.dropped == 0 && !delivery_.takenOver) return;
  for (const auto& [correlation, launch] : byCorrelation_)
    launch->loss = delivery_.takenOver ? DropReason::kOtherProfiler : DropReason::kDroppedByDriver;
}

void PendingLaunches::publishFinished(Stream& stream, DropReason forced, bool last) {
  while (!stream.pending().empty()) {
    Launch& launch = stream.oldest();
    // Only of a kernel is it known how many records it has.
    const bool hasAllRecords = launch.what == Launches::kKernel && !launch.work.empty();
    const bool isComplete = hasAllRecords || delivery_.isComplete(launch.call);
    if (!isComplete && !last) return;
    if (hasAllRecords) launch.loss = DropReason::kNone;
    const auto lacksTimes = [](const Work& work) { return work.endNs == 0; };
    DropReason loss = DropReason::kNone;
    if (!isComplete || std::any_of(launch.work.begin(), launch.work.end(), lacksTimes)) {
      loss = forced;
    } else if (launch.work.empty() && launch.what != Launches::kCopy) {
      // Only a copy of no bytes rightly has no record.
      loss = DropReason::kOtherProfiler;
    }
    if (launch.loss == DropReason::kNone) launch.loss = loss;
    byCorrelation_.erase(launch.correlation);
    stream.publishOldest();
  }
}

void PendingLaunches::countUntimed(DropReason reason, uint64_t count) {
  if (count == 0) return;
  Bytes record;
  record.reserve(kRecordHeaderBytes + 2 * kMaxVarintBytes);
  RecordWriter(record, RecordType::kUntimedWork).number(static_cast<uint8_t>(reason)).number(count);
  process_.bus().publishAt({}, platform::hostNs(), record);
}

}  // namespace gpu_tracer::cuda
