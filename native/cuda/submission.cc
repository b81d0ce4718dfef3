#include "cuda/submission.h"

#include <algorithm>

#include "trace/submission_writer.h"

namespace gpu_tracer::cuda {
namespace {

// CUPTI maps the GPU's clock to the host's, which may put work some microseconds before its launch. Work that
// is off by more than this is on another clock altogether.
constexpr uint64_t kMostClockErrorNs = 10'000'000;

constexpr auto kSubmit = static_cast<uint8_t>(Kind::kSubmit);

DropReason untimedReasonOf(const Work& work, const Launch& launch, uint64_t nowNs) {
  if (work.startNs == 0 || work.endNs == 0)
    return launch.loss != DropReason::kNone ? launch.loss : DropReason::kDroppedByDriver;
  const bool isPossible = work.startNs <= work.endNs &&
                          work.startNs + kMostClockErrorNs >= launch.call.fromNs &&
                          work.endNs <= nowNs + kMostClockErrorNs;
  return isPossible ? DropReason::kNone : DropReason::kImpossible;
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

uint64_t encodeSubmission(ProcessState& process, Launch& launch, uint64_t streamEndNs, Bytes& out) {
  const uint64_t nowNs = platform::hostNs();
  std::vector<Work>& all = launch.work;
  // Work without a record still counts. CUPTI counts the records that it drops by itself.
  if (all.empty() && launch.loss != DropReason::kNone && launch.loss != DropReason::kDroppedByDriver)
    all.push_back({launch.correlation, Kind::kDispatch, Activity::kOther, Names::kOther, 0, 0, 0});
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

  SubmissionHeader header{launch.stream->id(),
                          launch.sequence,
                          isEmpty ? Detail::kZones : launch.detail,
                          launch.call.fromNs,
                          nowNs,
                          timed,
                          busy.fromNs,
                          static_cast<int64_t>(busy.untilNs - busy.fromNs),
                          {}};
  header.cost.timestamps = timestamps;
  header.cost.hostNs = process.takeHostNs();
  header.cost.backgroundNs = process.takeBackgroundNs();
  SubmissionWriter writer(out, header, process.maxRecordBytes());
  writer.put(kSubmit, Names::kSubmit, 0, 0, untimed);
  if (launch.detail > Detail::kSubmit) {
    for (const Work& work : all) putWork(writer, work, busy.fromNs, untimedReasonOf(work, launch, nowNs));
  }
  writer.put(kSubmit | kEventEnd, 0, 0, header.lengthTicks, untimed);
  writer.finish();
  return std::max(streamEndNs, busy.untilNs);
}

}  // namespace gpu_tracer::cuda
