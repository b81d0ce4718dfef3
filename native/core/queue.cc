#include "core/queue.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/device.h"
#include "core/runtime.h"

namespace gpu_tracer {
namespace {

// How long a fence of ours may take to follow the program's own, after which the work is taken to be running.
constexpr uint64_t kFenceLagNs = 50'000'000;
// Past this many zones in flight, a submit collects too. Otherwise a collector that is starved of time would
// leave the pools, which never shrink, to grow up to the limit.
constexpr uint32_t kBacklogZones = 1 << 15;

void applyRenames(Submission& submission, const std::vector<Rename>& renames) {
  if (renames.empty()) return;
  // Of several runs of one recording, only the last keeps its results.
  std::unordered_map<const Recording*, Run*> runs;
  for (const auto& run : submission.runs) runs[&run->recording()] = run.get();
  for (const Rename& rename : renames) runs.at(rename.recording)->rename(rename.event, rename.name);
}

// A flight's results are copied once, at its end. By then, those of a buffer that ran twice in it are its
// last.
void forfeitOverwritten(const std::vector<Run*>& runs) {
  std::unordered_set<const Recording*> later;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    const Recording& recording = (*run)->recording();
    if (recording.simultaneous() && !later.insert(&recording).second)
      (*run)->forfeit(DropReason::kOverwritten);
  }
}

// Where none of its zones may be kept, a run needs no memory for a copy of their results.
void forfeitSimultaneous(const Submission& submission) {
  for (const auto& run : submission.runs) {
    if (run->recording().simultaneous() && run->recording().zones() > 0) run->forfeit(DropReason::kLimit);
  }
}

void appendRanges(const Recording& recording, std::vector<QueryRange>& ranges) {
  ranges.insert(ranges.end(), recording.ranges().begin(), recording.ranges().end());
}

}  // namespace

Queue::Queue(Device& device, uint32_t id, VkQueue handle, uint32_t family)
    : device_(device),
      id_(id),
      handle_(handle),
      family_(device.family(family)),
      reset_(device.resetMethod(family)),
      supplies_(device.pools(), family) {
  if (reset_ == ResetMethod::kCommand) supplies_.stockResets();
  if (device.table().copiesAllResults) supplies_.stockCopies();
}

void Queue::setName(const std::string& wanted) {
  Runtime& runtime = device_.runtime();
  const bool first = name_.empty();
  name_ = runtime.queueNames().claim(id_, wanted);
  Bytes record;
  RecordWriter(record, RecordType::kQueue)
      .number(id_)
      .number(device_.topic().device)
      .number(std::min(family_.timestampValidBits, 64U))
      .number(static_cast<uint8_t>(reset_))
      .text(name_);
  runtime.stream().define(device_.topic(), record);
  if (first && reset_ == ResetMethod::kUnsupported) {
    const char* cause =
        family_.timestampValidBits == 0
            ? "its family has no timestamps"
            : "the device lacks hostQueryReset, and this kind of queue cannot reset queries itself";
    // Only the layer knows which family a command buffer is for.
    const char* advice =
        device_.topic().attached
            ? ""
            : " Give zones that may go to it the option queue, so that they record no timestamp.";
    device_.warn("The queue \"" + name_ + "\" is unsupported and cannot be timed: " + cause +
                 ". Submit the work to a graphics or compute queue to see it." + advice);
  }
}

std::unique_ptr<Flight> Queue::prepare(const std::vector<BatchPlan>& plans, Detail detail,
                                       std::shared_ptr<const Fence> borrowed) {
  auto flight = std::make_unique<Flight>();
  flight->fence = borrowed ? std::move(borrowed) : supplies_.takeFence();
  const Stream::Numbering numbering = device_.runtime().stream().number(device_.topic(), id_, plans.size());
  const uint32_t limit = device_.maxPendingZones();

  flight->submissions.resize(plans.size());
  for (size_t i = 0; i < plans.size(); i++) {
    Submission& submission = flight->submissions[i];
    submission.sequence = numbering.first + i;
    submission.detail = detail;
    const bool spanned = openZones_ > 0;
    addRuns(submission, plans[i]);
    openZones_ = std::max<int64_t>(openZones_, 0);

    // A zone that spans submissions needs their ends, to tell the queue's idle time from its own.
    submission.bracketed = detail >= Detail::kSubmit || numbering.inWindow || spanned || openZones_ > 0;
    const uint32_t own = detail >= Detail::kSubmit ? 1 : 0;
    // Work that has finished is not in flight, even if the collector has not come round to it.
    if (pendingZones_ + flight->zones + own + submission.zones > limit || pendingZones_ > kBacklogZones)
      collect();
    const uint32_t room = limit - std::min(limit, pendingZones_ + flight->zones);
    submission.enclosed = plans[i].enclosed && room >= own;
    if (submission.bracketed && !submission.enclosed)
      addBracket(submission, room < own ? DropReason::kLimit : plans[i].closed);
    submission.zones = std::min(submission.zones, room - std::min(room, own));
    if (submission.zones == 0) forfeitSimultaneous(submission);
    flight->zones += submission.zones + std::min(room, own);
  }
  addCopy(*flight);
  reset(*flight);
  flight->submitNs = platform::hostNs();
  return flight;
}

void Queue::addRuns(Submission& submission, const BatchPlan& plan) {
  for (const BatchPlan::Buffer& buffer : plan.buffers) {
    const size_t first = submission.runs.size();
    addRun(submission, buffer.recording);
    auto timestamp =
        buffer.wantsTimestamp && plan.closed == DropReason::kNone ? supplies_.takeTimestamp() : nullptr;
    if (!timestamp) continue;
    submission.runs[first]->timestampFollows = true;
    addRun(submission, timestamp->recording);
    submission.timestamps.push_back({buffer.index, std::move(timestamp)});
  }
  applyRenames(submission, plan.renames);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as secondary buffers nest.
void Queue::addRun(Submission& submission, const std::shared_ptr<Recording>& recording) {
  submission.runs.push_back(std::make_unique<Run>(recording));
  submission.zones += recording->zones();
  openZones_ += recording->balance();
  for (const auto& secondary : recording->secondaries()) addRun(submission, secondary);
}

void Queue::addBracket(Submission& submission, DropReason closed) {
  submission.bracketLoss = reset_ == ResetMethod::kUnsupported ? DropReason::kUnsupportedQueue : closed;
  if (submission.bracketLoss != DropReason::kNone) return;
  submission.bracket = supplies_.takeBracket();
  if (!submission.bracket) {
    submission.bracketLoss = DropReason::kNoResources;
    return;
  }
  submission.bracketRun = std::make_unique<Run>(submission.bracket->recording);
}

void Queue::addCopy(Flight& flight) {
  std::vector<Run*> runs;
  std::vector<QueryRange> ranges;
  flight.forEachRun([&](Run& run) {
    if (!run.recording().copiesResults()) return;
    runs.push_back(&run);
    run.copied = run.loss() == DropReason::kNone;
    if (run.copied) appendRanges(run.recording(), ranges);
    resetByCommandOnce_ = resetByCommandOnce_ || run.overtakes();
  });
  if (ranges.empty()) return;
  forfeitOverwritten(runs);
  if (flight.fence) flight.copy = supplies_.takeCopy(ranges);
  if (flight.copy) return;
  for (Run* run : runs) run->forfeit(DropReason::kNoResources);
}

void Queue::reset(Flight& flight) {
  const bool byCommand = std::exchange(resetByCommandOnce_, false) || reset_ == ResetMethod::kCommand;
  std::vector<QueryRange> ranges;
  flight.forEachRun([&](const Run& run) {
    if (!run.recording().simultaneous()) appendRanges(run.recording(), ranges);
  });
  if (ranges.empty()) return;
  const DeviceTable& vk = device_.table();
  if (byCommand) {
    flight.resets = supplies_.takeResets(ranges);
    if (!flight.resets) flight.forfeit(DropReason::kNoResources);
  } else if (reset_ == ResetMethod::kHost) {
    for (const QueryRange& range : ranges)
      vk.vkResetQueryPool(vk.device, range.pool, range.first, range.count);
  } else {
    flight.forfeit(DropReason::kUnsupportedQueue);
  }
}

void Queue::commit(std::unique_ptr<Flight> flight, VkResult result, bool fenced) {
  if (result == VK_ERROR_DEVICE_LOST) device_.markLost();
  flight->failed = result != VK_SUCCESS;
  if (!fenced) {
    flight->fence = nullptr;
    flight->forfeit(DropReason::kNoResources);
  }
  // The program may submit the same buffers again at once, and there are no results to save first.
  if (flight->failed) flight->forfeit(DropReason::kUnfinished);
  pendingZones_ += flight->zones;
  {
    const std::lock_guard lock(flightsMutex_);
    flights_.push_back(std::move(flight));
  }
  device_.runtime().wakeCollector();
}

bool Queue::settle(const std::vector<std::shared_ptr<Recording>>& recordings) {
  // Each run has its own copy, and addCopy() keeps them in order.
  if (device_.table().copiesAllResults) return true;
  std::vector<Recording*> running;
  for (const auto& recording : recordings) {
    // Only its command buffer and the caller hold it, so no flight does.
    if (recording.use_count() <= 2 || recording->queries() == 0) continue;
    const Queue* queue = device_.stillRunning(*recording, kFenceLagNs);
    if (queue == nullptr) continue;
    // A reset by command waits its turn behind the earlier run, but only on the same queue.
    if (queue != this || !resetsByCommand(family_)) return false;
    running.push_back(recording.get());
  }
  for (Recording* recording : running) Run::forfeitLast(*recording);
  resetByCommandOnce_ = !running.empty();
  return true;
}

void Queue::label(bool begins, NameId name) {
  Bytes record;
  RecordWriter(record, RecordType::kQueueLabel).number(id_).number(begins ? 1 : 0).number(name);
  const std::lock_guard lock(flightsMutex_);
  if (flights_.empty()) {
    device_.runtime().stream().publish(device_.topic(), record);
  } else {
    Bytes& trailer = flights_.back()->trailer;
    trailer.insert(trailer.end(), record.begin(), record.end());
  }
}

bool Queue::collect() {
  if (oldest() == nullptr) return false;
  const std::lock_guard lock(collectMutex_);
  const DeviceTable& vk = device_.table();
  while (Flight* flight = oldest()) {
    const VkResult status = flight->fence ? flight->fence->wait(vk, 0) : VK_SUCCESS;
    if (status == VK_ERROR_DEVICE_LOST) device_.markLost();
    if (status != VK_SUCCESS && !device_.lost()) return true;
    retire(*flight, status == VK_SUCCESS ? DropReason::kNone : DropReason::kUnfinished);
  }
  return false;
}

std::shared_ptr<const Fence> Queue::fenceBefore(uint64_t sequence) {
  const std::lock_guard lock(flightsMutex_);
  const auto last = std::find_if(flights_.rbegin(), flights_.rend(), [&](const auto& flight) {
    return flight->fence && flight->submissions.front().sequence < sequence;
  });
  return last != flights_.rend() ? (*last)->fence : nullptr;
}

std::shared_ptr<const Fence> Queue::fenceAfter(const Recording& recording) {
  const std::lock_guard lock(flightsMutex_);
  for (auto flight = flights_.rbegin(); flight != flights_.rend(); ++flight) {
    bool holds = false;
    (*flight)->forEachRun([&](const Run& run) { holds = holds || &run.recording() == &recording; });
    if (holds && !(*flight)->failed) return (*flight)->fence;
  }
  return nullptr;
}

bool Queue::abandon() {
  const std::lock_guard lock(collectMutex_);
  const bool idle = oldest() == nullptr;
  while (Flight* flight = oldest()) retire(*flight, DropReason::kUnfinished);
  return idle;
}

void Queue::destroy() {
  const std::lock_guard lock(collectMutex_);
  unconfirmed_.clear();
  supplies_.destroy();
}

Flight* Queue::oldest() {
  const std::lock_guard lock(flightsMutex_);
  return flights_.empty() ? nullptr : flights_.front().get();
}

void Queue::retire(Flight& flight, DropReason loss) {
  const SubmissionContext context{id_,
                                  family_.timestampValidBits,
                                  Names::kSubmit,
                                  flight.submitNs,
                                  platform::hostNs(),
                                  device_.runtime().maxRecordBytes()};
  if (loss == DropReason::kNone) {
    flight.read();
    device_.clock().sampleIfDue();
  } else {
    flight.forfeit(loss);
  }
  encoded_.clear();
  for (const Submission& submission : flight.submissions) {
    if (flight.failed && !device_.lost()) {
      // Its zones did not run, so they are not missing. Windows still wait for its number.
      Submission empty;
      empty.sequence = submission.sequence;
      encodeSubmission(empty, context, encoded_);
    } else {
      encodeSubmission(submission, context, encoded_);
    }
  }

  std::unique_ptr<Flight> retired;
  {
    const std::lock_guard lock(flightsMutex_);
    encoded_.insert(encoded_.end(), flight.trailer.begin(), flight.trailer.end());
    device_.runtime().stream().publish(device_.topic(), encoded_, flight.zones);
    pendingZones_ -= flight.zones;
    retired = std::move(flights_.front());
    flights_.pop_front();
  }
  if (retired->fence && loss == DropReason::kNone) {
    unconfirmed_.clear();
  } else {
    unconfirmed_.push_back(std::move(retired));
  }
}

}  // namespace gpu_tracer
