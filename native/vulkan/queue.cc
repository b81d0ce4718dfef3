#include "vulkan/queue.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "session/process_state.h"
#include "vulkan/device.h"

namespace gpu_tracer {
namespace {

// The program may have seen its own fence a moment before ours signals. If ours takes longer than this, the
// work is still running.
constexpr uint64_t kFenceLagNs = 50'000'000;
// Past this many zones in flight, a submit also collects. Otherwise, if the collector's thread gets no CPU
// time, the pools would grow up to the limit, and they never shrink.
constexpr uint32_t kBacklogZones = 1 << 15;

// A buffer that has been submitted this often is evidently not recorded anew for each use.
constexpr uint32_t kSubmitsOfReusedBuffer = 16;
// A budget assumes this cost of a timestamp where it has not been measured.
constexpr uint32_t kAssumedTimestampNs = 2000;

void applyRenames(Submission& submission, const std::vector<Rename>& renames) {
  if (renames.empty()) return;
  // If a recording runs several times in a batch, only its last execution has results, so that is the one to
  // rename.
  std::unordered_map<const Recording*, Execution*> executions;
  for (const auto& execution : submission.executions) executions[&execution->recording()] = execution.get();
  for (const Rename& rename : renames) executions.at(rename.recording)->rename(rename.event, rename.name);
}

// A submit's results are copied once, at its end. If a buffer ran twice in it, only the last execution's are
// left by then.
void discardOverwrittenResults(const std::vector<Execution*>& executions) {
  std::unordered_set<const Recording*> later;
  for (auto execution = executions.rbegin(); execution != executions.rend(); ++execution) {
    const Recording& recording = (*execution)->recording();
    if (recording.simultaneous() && !later.insert(&recording).second)
      (*execution)->discardResults(DropReason::kOverwritten);
  }
}

// For a submission whose zones are all over the limit. Discarding their results saves the memory for a copy
// of them.
void discardSimultaneousResults(const Submission& submission) {
  for (const auto& execution : submission.executions) {
    if (execution->recording().simultaneous() && execution->recording().zones() > 0)
      execution->discardResults(DropReason::kLimit);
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
      familyIndex_(family),
      family_(device.family(family)),
      reset_(device.resetMethod(family)),
      pools_(device.hasOneQueue(family) ? device.familyPools(family) : device.addPools()),
      resources_(pools_, family) {
  if (reset_ == ResetMethod::kCommand) resources_.preallocateResets();
  if (device.table().copiesAllResults) resources_.preallocateResultCopy();
}

void Queue::setName(const std::string& wanted) {
  ProcessState& process = device_.process();
  const bool first = name_.empty();
  name_ = process.queueNames().claim(id_, wanted);
  Bytes record;
  {
    RecordWriter queue(record, RecordType::kQueue);
    queue.number(id_).number(device_.origin().device).number(std::min(family_.timestampValidBits, 64U));
    queue.number(static_cast<uint8_t>(reset_)).text(name_);
    if (const TimestampCost& cost = device_.timestampCost(familyIndex_); cost.ns) {
      queue.attribute(AttributeKey::kTimestampCost, *cost.ns);
    } else {
      queue.attribute(AttributeKey::kWhyNoTimestampCost, cost.cause);
    }
  }
  process.bus().define(device_.origin(), record);
  if (first && reset_ == ResetMethod::kUnsupported) {
    const char* cause =
        family_.timestampValidBits == 0
            ? "its family has no timestamps"
            : "the device lacks hostQueryReset, and this kind of queue cannot reset queries itself";
    // Only the layer knows which family a command buffer is for.
    const char* advice =
        device_.origin().automatic
            ? ""
            : " Give zones that may go to it the option queue, so that they record no timestamp.";
    device_.warn("The queue \"" + name_ + "\" is unsupported and cannot be timed: " + cause +
                 ". Submit the work to a graphics or compute queue to see it." + advice);
  }
}

std::unique_ptr<PendingSubmit> Queue::prepare(const std::vector<BatchPlan>& plans, Detail detail,
                                              std::shared_ptr<const Fence> borrowed) {
  auto submit = std::make_unique<PendingSubmit>();
  submit->fence = borrowed ? std::move(borrowed) : resources_.takeFence();
  const RecordBus::Numbering numbering =
      device_.process().bus().numberSubmissions(device_.origin(), id_, plans.size());
  const uint32_t limit = device_.maxPendingZones();

  submit->submissions.resize(plans.size());
  for (size_t i = 0; i < plans.size(); i++) {
    Submission& submission = submit->submissions[i];
    submission.sequence = numbering.first + i;
    submission.detail = detail;
    const bool spanned = openZones_ > 0;
    addExecutions(submission, plans[i]);
    openZones_ = std::max<int64_t>(openZones_, 0);

    // A zone that spans submissions needs their start and end times, to leave out the time in which the queue
    // was idle.
    submission.hasOwnZone = detail >= Detail::kSubmit || numbering.inWindow || spanned || openZones_ > 0;
    const uint32_t own = detail >= Detail::kSubmit ? 1 : 0;
    // Collect first, so that work which has already finished does not count against the limit.
    if (pendingZones_ + submit->zones + own + submission.zones > limit || pendingZones_ > kBacklogZones)
      collect();
    const uint32_t room = limit - std::min(limit, pendingZones_ + submit->zones);
    submission.enclosed = plans[i].enclosed && room >= own;
    if (submission.hasOwnZone && !submission.enclosed)
      addTimestampPair(submission, room < own ? DropReason::kLimit : plans[i].cannotAddBuffers);
    submission.zones = std::min(submission.zones, room - std::min(room, own));
    if (submission.zones == 0) discardSimultaneousResults(submission);
    submit->zones += submission.zones + std::min(room, own);
  }
  addCopy(*submit);
  reset(*submit);
  submit->submitNs = platform::hostNs();
  return submit;
}

void Queue::addExecutions(Submission& submission, const BatchPlan& plan) {
  for (const BatchPlan::Buffer& buffer : plan.buffers) {
    const size_t first = submission.executions.size();
    addExecution(submission, buffer.recording);
    auto timestamp = buffer.wantsTimestamp && plan.cannotAddBuffers == DropReason::kNone
                         ? resources_.takeTimestamp()
                         : nullptr;
    if (!timestamp) continue;
    submission.executions[first]->timestampFollows = true;
    addExecution(submission, timestamp->recording);
    submission.timestamps.push_back({buffer.index, std::move(timestamp)});
  }
  applyRenames(submission, plan.renames);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as secondary buffers nest.
void Queue::addExecution(Submission& submission, const std::shared_ptr<Recording>& recording) {
  submission.executions.push_back(std::make_unique<Execution>(recording));
  submission.zones += recording->zones();
  if (recording->sampling().chancePpm != Sampling::kCertain && recording->zones() > 0 &&
      recording->countSubmit() == kSubmitsOfReusedBuffer)
    device_.warnOfReusedBuffers();
  openZones_ += recording->beginsMinusEnds();
  for (const auto& secondary : recording->secondaries()) addExecution(submission, secondary);
}

void Queue::addTimestampPair(Submission& submission, DropReason cannotAddBuffers) {
  submission.pairUntimedReason =
      reset_ == ResetMethod::kUnsupported ? DropReason::kUnsupportedQueue : cannotAddBuffers;
  if (submission.pairUntimedReason != DropReason::kNone) return;
  submission.timestampPair = resources_.takeTimestampPair();
  if (!submission.timestampPair) {
    submission.pairUntimedReason = DropReason::kNoResources;
    return;
  }
  submission.pairExecution = std::make_unique<Execution>(submission.timestampPair->recording);
}

void Queue::addCopy(PendingSubmit& submit) {
  std::vector<Execution*> executions;
  std::vector<QueryRange> ranges;
  // Only the layer's simultaneous-use buffers are known to run all their timestamps. Some drivers write only
  // the first view's query of a multiview timestamp.
  bool allWritten = !device_.table().copiesAllResults;
  submit.forEachExecution([&](Execution& execution) {
    if (!execution.recording().copiesResults()) return;
    allWritten = allWritten && execution.recording().timestamps() == execution.recording().queries();
    executions.push_back(&execution);
    execution.copied = execution.untimedReason() == DropReason::kNone;
    if (execution.copied) appendRanges(execution.recording(), ranges);
    nextResetByCommand_ = nextResetByCommand_ || execution.mayOvertakeCopy();
  });
  if (ranges.empty()) return;
  discardOverwrittenResults(executions);
  if (submit.fence) submit.copy = resources_.takeResultCopy(ranges, allWritten);
  if (submit.copy) return;
  for (Execution* execution : executions) execution->discardResults(DropReason::kNoResources);
}

void Queue::reset(PendingSubmit& submit) {
  const bool byCommand = std::exchange(nextResetByCommand_, false) || reset_ == ResetMethod::kCommand;
  std::vector<QueryRange> ranges;
  submit.forEachExecution([&](const Execution& execution) {
    if (!execution.recording().simultaneous()) appendRanges(execution.recording(), ranges);
  });
  if (ranges.empty()) return;
  const DeviceTable& vk = device_.table();
  if (byCommand) {
    submit.resets = resources_.takeResets(ranges);
    if (!submit.resets) submit.discardResults(DropReason::kNoResources);
  } else if (reset_ == ResetMethod::kHost) {
    for (const QueryRange& range : ranges)
      vk.vkResetQueryPool(vk.device, range.pool, range.first, range.count);
  } else {
    submit.discardResults(DropReason::kUnsupportedQueue);
  }
}

void Queue::commit(std::unique_ptr<PendingSubmit> submit, VkResult result, bool fenced) {
  if (result == VK_ERROR_DEVICE_LOST) device_.markLost();
  submit->failed = result != VK_SUCCESS;
  if (!fenced) {
    submit->fence = nullptr;
    submit->discardResults(DropReason::kNoResources);
  }
  // The program may submit the same buffers again at once, and there are no results to save first.
  if (submit->failed) submit->discardResults(DropReason::kUnfinished);
  if (device_.origin().automatic && !submit->submissions.empty())
    submit->submissions.front().cost.hostNs = device_.process().takeHostNs();
  submit->run = device_.process().modelRuns().noteSubmit(id_);
  pendingZones_ += submit->zones;
  {
    const std::lock_guard lock(pendingMutex_);
    pending_.push_back(std::move(submit));
  }
  device_.process().wakeCollector();
}

bool Queue::prepareResubmit(const std::vector<std::shared_ptr<Recording>>& recordings) {
  // Each execution's results are copied out, and addCopy() keeps the copies in order.
  if (device_.table().copiesAllResults) return true;
  std::vector<Recording*> running;
  for (const auto& recording : recordings) {
    // If only its command buffer and the caller hold the recording, no execution of it is pending.
    if (recording.use_count() <= 2 || recording->queries() == 0) continue;
    const Queue* queue = device_.queueStillRunning(*recording, kFenceLagNs);
    if (queue == nullptr) continue;
    // A reset by command runs after the earlier execution, but only if that is on the same queue.
    if (queue != this || !resetsByCommand(family_)) return false;
    running.push_back(recording.get());
  }
  for (Recording* recording : running) Execution::discardUnreadResults(*recording);
  nextResetByCommand_ = !running.empty();
  return true;
}

void Queue::label(bool begins, NameId name) {
  Bytes record;
  RecordWriter(record, RecordType::kQueueLabel).number(id_).number(begins ? 1 : 0).number(name);
  const std::lock_guard lock(pendingMutex_);
  if (pending_.empty()) {
    device_.process().bus().publishQueueLabels(device_.origin(), record);
  } else {
    Bytes& labelsAfter = pending_.back()->labelsAfter;
    labelsAfter.insert(labelsAfter.end(), record.begin(), record.end());
  }
}

bool Queue::collect() {
  if (oldest() == nullptr) return false;
  const std::lock_guard lock(collectMutex_);
  const DeviceTable& vk = device_.table();
  while (PendingSubmit* submit = oldest()) {
    const VkResult status = submit->fence ? submit->fence->wait(vk, 0) : VK_SUCCESS;
    if (status == VK_ERROR_DEVICE_LOST) device_.markLost();
    if (status != VK_SUCCESS && !device_.lost()) return true;
    publishResults(*submit, status == VK_SUCCESS ? DropReason::kNone : DropReason::kUnfinished);
  }
  return false;
}

std::shared_ptr<const Fence> Queue::fenceBefore(uint64_t sequence) {
  const std::lock_guard lock(pendingMutex_);
  const auto last = std::find_if(pending_.rbegin(), pending_.rend(), [&](const auto& submit) {
    return submit->fence && submit->submissions.front().sequence < sequence;
  });
  return last != pending_.rend() ? (*last)->fence : nullptr;
}

std::shared_ptr<const Fence> Queue::fenceAfter(const Recording& recording) {
  const std::lock_guard lock(pendingMutex_);
  for (auto submit = pending_.rbegin(); submit != pending_.rend(); ++submit) {
    bool holds = false;
    (*submit)->forEachExecution(
        [&](const Execution& execution) { holds = holds || &execution.recording() == &recording; });
    if (holds && !(*submit)->failed) return (*submit)->fence;
  }
  return nullptr;
}

bool Queue::abandon() {
  const std::lock_guard lock(collectMutex_);
  const bool idle = oldest() == nullptr;
  while (PendingSubmit* submit = oldest()) publishResults(*submit, DropReason::kUnfinished);
  return idle;
}

void Queue::destroy() {
  const std::lock_guard lock(collectMutex_);
  maybeStillRunning_.clear();
  resources_.destroy();
}

PendingSubmit* Queue::oldest() {
  const std::lock_guard lock(pendingMutex_);
  return pending_.empty() ? nullptr : pending_.front().get();
}

void Queue::account(PendingSubmit& submit) {
  const TimestampCost& measured = device_.timestampCost(familyIndex_);
  const QueueTiming timing{TickMath(family_.timestampValidBits), device_.nsPerTick(),
                           static_cast<double>(measured.ns.value_or(kAssumedTimestampNs)),
                           static_cast<double>(measured.latencyNs)};
  for (Submission& submission : submit.submissions) {
    SubmissionCost cost = costOf(submission, timing);
    if (device_.origin().automatic) cost.written.backgroundNs = device_.process().takeBackgroundNs();
    submission.cost = cost.written;
    if (!device_.sampler().isOn()) continue;
    const double busyNs =
        static_cast<double>(findTickRange(submission, timing.tickMath).ticks) * timing.nsPerTick;
    if (busyNs > 0) device_.sampler().learn(cost, submit.submitNs, busyNs, timing.timestampNs);
  }
}

void Queue::encode(const PendingSubmit& submit, uint64_t completeNs) {
  const SubmissionContext context{
      id_,        family_.timestampValidBits,        device_.process().names(), submit.submitNs,
      completeNs, device_.process().maxRecordBytes()};
  for (const Submission& submission : submit.submissions) {
    if (submit.failed && !device_.lost()) {
      // Its zones never ran, so they do not count as dropped. Windows still wait for its sequence number.
      Submission empty;
      empty.sequence = submission.sequence;
      encodeSubmission(empty, context, encoded_);
    } else {
      encodeSubmission(submission, context, encoded_);
    }
  }
}

void Queue::publishResults(PendingSubmit& submit, DropReason untimedReason) {
  const uint64_t completeNs = platform::hostNs();
  if (untimedReason == DropReason::kNone) {
    submit.read();
    device_.clock().sampleIfDue();
  } else {
    submit.discardResults(untimedReason);
  }
  account(submit);
  RecordBus& bus = device_.process().bus();
  encoded_.clear();
  if (bus.wantsSubmissions(device_.origin(), submit.submitNs)) encode(submit, completeNs);

  std::unique_ptr<PendingSubmit> published;
  {
    const std::lock_guard lock(pendingMutex_);
    const uint64_t sequence = submit.submissions.empty() ? 0 : submit.submissions.front().sequence;
    device_.process().modelRuns().publish(submit.run, device_.origin(), id_, sequence, submit.submitNs,
                                          encoded_, submit.zones);
    if (!submit.labelsAfter.empty()) bus.publishQueueLabels(device_.origin(), submit.labelsAfter);
    pendingZones_ -= submit.zones;
    published = std::move(pending_.front());
    pending_.pop_front();
  }
  if (published->fence && untimedReason == DropReason::kNone) {
    maybeStillRunning_.clear();
  } else {
    maybeStillRunning_.push_back(std::move(published));
  }
  if (device_.origin().automatic) device_.process().addHostNs(platform::hostNs() - completeNs);
}

}  // namespace gpu_tracer
