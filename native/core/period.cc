#include "core/period.h"

#include <utility>

#include "core/record_reader.h"

namespace gpu_tracer {
namespace {

uint64_t firstNumber(const uint8_t* record) { return RecordReader(record).number(); }

// The host time that follows a record's first `numbers` fields.
uint64_t timeAfter(const uint8_t* record, int numbers) { return RecordReader(record).skip(numbers).uint64(); }

}  // namespace

Period::Period(uint64_t startNs, uint64_t delayNs, uint64_t durationNs)
    : startNs_(startNs),
      fromNs_(delayNs > 0 ? startNs + delayNs : 0),
      untilNs_(durationNs > 0 ? startNs + delayNs + durationNs : UINT64_MAX),
      begun_(delayNs == 0) {}

void Period::filter(Bytes& records) {
  if (fromNs_ == 0 && untilNs_ == UINT64_MAX) return;
  kept_.clear();
  const uint8_t* const end = records.data() + records.size();
  for (const uint8_t* record = records.data(); record < end; record += recordSize(record)) {
    if (keeps(record)) kept_.insert(kept_.end(), record, record + recordSize(record));
  }
  records.swap(kept_);
}

bool Period::keeps(const uint8_t* record) {
  switch (static_cast<RecordType>(*record)) {
    case RecordType::kSubmission:
    case RecordType::kSubmissionPart:
      return keepsSubmission(timeAfter(record, 3));
    case RecordType::kFrame:
    case RecordType::kCounterSample:
      return holds(timeAfter(record, 1));
    case RecordType::kWindowBegin:
      return holds(timeAfter(record, 5)) && windows_.insert(firstNumber(record)).second;
    case RecordType::kWindowEnd:
      return windows_.erase(firstNumber(record)) > 0;
    // These have no time of their own. A label that loses one end gives no zone, rather than a short one.
    case RecordType::kQueueLabel:
    case RecordType::kDropped:
      return begun_ && !late_;
    default:
      return true;
  }
}

bool Period::keepsSubmission(uint64_t submitNs) {
  if (holds(submitNs)) return begun_ = true;
  const bool early = submitNs < fromNs_;
  if (!std::exchange(early ? early_ : late_, true)) {
    RecordWriter(kept_, RecordType::kSkipped)
        .number(static_cast<uint8_t>(early ? SkipReason::kEarly : SkipReason::kLate))
        .number(submitNs - std::min(submitNs, startNs_));
  }
  return false;
}

}  // namespace gpu_tracer
