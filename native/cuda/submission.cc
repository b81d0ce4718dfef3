#include "cuda/submission.h"

#include <algorithm>

#include "trace/submission_writer.h"

namespace gpu_tracer::cuda {
namespace {

// An end marker that starts later than this after it could have, has waited for something.
constexpr uint64_t kMostMarkerDelayNs = 30'000;

// A marker may start this long after a kernel that has launched nothing.
constexpr uint64_t kLeastLaunchedNs = 10'000;

constexpr auto kSubmit = static_cast<uint8_t>(Kind::kSubmit);

DropReason untimedReasonOf(const Work& work, const Launch& launch, uint64_t nowNs) {
  if (work.startNs == 0 || work.endNs == 0)
    return launch.loss != DropReason::kNone ? launch.loss : DropReason::kDroppedByDriver;
  const bool isPossible = work.startNs <= work.endNs &&
                          work.startNs + kMostClockErrorNs >= launch.call.fromNs &&
                          work.endNs <= nowNs + kMostClockErrorNs;
  return isPossible ? DropReason::kNone : DropReason::kImpossible;
}

// `endNs` is when its last recorded work ended.
DropReason whyUnrecorded(const Launch& launch, uint64_t endNs) {
  const EndMarker& marker = launch.marker;
  switch (launch.unrecorded) {
    case Unrecorded::kNone:
      break;
    case Unrecorded::kLaunchedByGpu:
      return DropReason::kUnknownLaunch;
    case Unrecorded::kPossible:
      if (launch.work.empty() || marker.startNs <= std::max(endNs, marker.queuedNs) + kMostMarkerDelayNs)
        break;
      return DropReason::kNoRecord;
    case Unrecorded::kAll:
      return DropReason::kNoRecord;
  }
  return DropReason::kNone;
}

void putWork(SubmissionWriter& writer, const Work& work, uint64_t baseNs, DropReason untimed) {
  const auto kind = static_cast<uint8_t>(work.kind);
  const auto start = static_cast<int64_t>(work.startNs - baseNs);
  if (work.kind == Kind::kDispatch) {
    writer.put(kind | (work.size != 0 ? kEventGroups : 0), work.name, work.size, start, untimed);
  } else {
    EventAttributes attributes;
    attributes.add({AttributeKey::kBytes, work.size});
    if (work.direction != Activity::kOther)
      attributes.add({AttributeKey::kActivity, static_cast<uint8_t>(work.direction)});
    writer.put(kind, work.name, 0, start, untimed, &attributes);
  }
  writer.put(kind | kEventEnd, 0, 0, static_cast<int64_t>(work.endNs - baseNs), untimed);
}

}  // namespace

void putUntimedWork(Bytes& out, DropReason reason, uint64_t count) {
  RecordWriter(out, RecordType::kUntimedWork).number(static_cast<uint8_t>(reason)).number(count);
}

uint64_t encodeSubmission(ProcessState& process, Launch& launch, uint64_t streamEndNs, Bytes& out) {
  const uint64_t nowNs = platform::hostNs();
  std::vector<Work>& all = launch.work;
  // Work that is known to have no record still counts. CUPTI counts the records that it drops by itself.
  if (all.empty() && launch.loss != DropReason::kNone && launch.loss != DropReason::kDroppedByDriver &&
      launch.loss != DropReason::kNoRecord)
    all.push_back({Kind::kDispatch, Activity::kOther, Names::kOther, 0, 0, 0});
  // The branches of a graph overlap, and their records come in no order.
  std::sort(all.begin(), all.end(), [](const Work& a, const Work& b) { return a.startNs < b.startNs; });

  DropReason untimed = launch.loss;
  Period busy{UINT64_MAX, 0};
  uint32_t timestamps = 0;
  for (const Work& work : all) {
    if (const DropReason reason = untimedReasonOf(work, launch, nowNs); reason != DropReason::kNone) {
      untimed = reason;
    } else {
      busy = {std::min(busy.fromNs, work.startNs), std::max(busy.untilNs, work.endNs)};
      timestamps += 2;
    }
  }
  // A copy of no bytes gives the GPU nothing to do. It is no zone, but a window waits for it.
  const bool isEmpty = all.empty() && untimed == DropReason::kNone;
  if (isEmpty) busy.fromNs = busy.untilNs = std::max(launch.call.fromNs, streamEndNs);
  const bool timed = isEmpty || timestamps > 0;

  // Only if the marker has waited for the launch is its start the launch's end. Otherwise it is the latest.
  const EndMarker& marker = launch.marker;
  const bool hasExactEnd = marker.startNs > marker.queuedNs + kMostMarkerDelayNs && timestamps > 0;
  const DropReason unrecorded = whyUnrecorded(launch, busy.untilNs);
  const bool isSpanned = launch.unrecorded == Unrecorded::kLaunchedByGpu && hasExactEnd;
  if (isSpanned && marker.startNs > busy.untilNs + kLeastLaunchedNs) {
    const NameId name = process.names().intern("(work launched by the GPU)");
    all.push_back({Kind::kDispatch, Activity::kOther, name, busy.untilNs, marker.startNs, 0});
    busy.untilNs = marker.startNs;
  }
  const bool hasUnseenWork = untimed != DropReason::kNone || (unrecorded != DropReason::kNone && !isSpanned);
  const uint64_t completeNs = hasUnseenWork && marker.startNs != 0
                                  ? std::max({marker.startNs, busy.untilNs, launch.call.fromNs})
                                  : nowNs;

  SubmissionHeader header{launch.stream->id(),
                          launch.sequence,
                          isEmpty ? Detail::kZones : launch.detail,
                          launch.call.fromNs,
                          completeNs,
                          timed,
                          busy.fromNs,
                          static_cast<int64_t>(busy.untilNs - busy.fromNs),
                          {}};
  if (!isSpanned) header.unseenWork = unrecorded;
  header.cost.timestamps = timestamps;
  header.cost.hostNs = launch.hostNs;
  header.cost.backgroundNs = process.takeBackgroundNs();
  SubmissionWriter writer(out, header, process.maxRecordBytes());
  writer.put(kSubmit, Names::kSubmit, 0, 0, untimed);
  if (launch.detail > Detail::kSubmit) {
    for (const Work& work : all) putWork(writer, work, busy.fromNs, untimedReasonOf(work, launch, nowNs));
  }
  writer.put(kSubmit | kEventEnd, 0, 0, header.lengthTicks, untimed);
  writer.finish();
  if (unrecorded != DropReason::kNone) putUntimedWork(out, unrecorded, 1);
  return std::max(streamEndNs, busy.untilNs);
}

}  // namespace gpu_tracer::cuda
