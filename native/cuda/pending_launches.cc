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
  lastUnaccounted_.reset();
  const std::lock_guard lock(launchMutex_);
  unreturned_.clear();
}

bool PendingLaunches::collect() {
  const std::lock_guard lock(collectMutex_);
  pass(false);
  return !streams_.empty();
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

void PendingLaunches::pass(bool last) {
  takeLaunches();
  // The buffer of a kernel that has crashed never comes back by itself, nor do those after it.
  const auto isStuck = [](const Stream* stream) {
    return stream->device().isLost() && !stream->pending().empty();
  };
  const bool forced = last || std::any_of(streams_.begin(), streams_.end(), isStuck);
  if (!byCorrelation_.empty() || forced) {
    buffers_.flush(forced, delivery_);
    // This comes after the flush, so that the call of every record that was delivered is known.
    assignWork(takeLaunches());
    noteLosses();
  }
  for (Stream* stream : streams_) publishFinished(*stream, forced);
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
    if (!lastUnaccounted_) lastUnaccounted_ = launch.correlation;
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
    if (lastUnaccounted_ && work.correlation > *lastUnaccounted_) unknown++;
    return true;
  });
  countUntimed(DropReason::kUnknownLaunch, unknown);
}

void PendingLaunches::noteLosses() {
  countUntimed(DropReason::kDroppedByDriver, delivery_.dropped);
  if (delivery_.dropped == 0 && !delivery_.takenOver) return;
  for (const auto& [correlation, launch] : byCorrelation_) {
    if (launch->what == Launches::kKernel && !launch->work.empty()) continue;
    launch->loss = delivery_.takenOver ? DropReason::kOtherProfiler : DropReason::kDroppedByDriver;
  }
}

void PendingLaunches::publishFinished(Stream& stream, bool forced) {
  const Device& device = stream.device();
  while (!stream.pending().empty()) {
    Launch& launch = stream.oldest();
    // Only of a kernel is it known how many records it has.
    const bool isKernel = launch.what == Launches::kKernel;
    const bool isComplete = (isKernel && !launch.work.empty()) || delivery_.isComplete(launch.call);
    const auto lacksTimes = [](const Work& work) { return work.endNs == 0; };
    const bool isUnfinished = !isComplete || std::any_of(launch.work.begin(), launch.work.end(), lacksTimes);
    DropReason loss = DropReason::kNone;
    if (isUnfinished && forced) {
      loss = DropReason::kUnfinished;
    } else if (!isComplete) {
      if (stream.pending().size() <= device.maxPendingZones()) return;
      loss = DropReason::kLimit;
    } else if (isKernel && launch.work.empty()) {
      loss = DropReason::kOtherProfiler;
    }
    if (launch.loss == DropReason::kNone) launch.loss = loss;
    if (!isComplete && lastUnaccounted_) lastUnaccounted_ = std::max(*lastUnaccounted_, launch.correlation);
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
