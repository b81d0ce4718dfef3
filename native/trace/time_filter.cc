#include "trace/time_filter.h"

#include <algorithm>
#include <utility>

#include "trace/record_writer.h"

namespace gpu_tracer {

TimeFilter::TimeFilter(uint64_t startNs, uint64_t delayNs, uint64_t durationNs)
    : startNs_(startNs),
      fromNs_(delayNs > 0 ? startNs + delayNs : 0),
      untilNs_(durationNs > 0 ? startNs + delayNs + durationNs : UINT64_MAX),
      started_(delayNs == 0) {}

bool TimeFilter::acceptsSubmission(uint64_t submitNs, Bytes& note) {
  if (includes(submitNs)) return started_ = true;
  const bool early = submitNs < fromNs_;
  const bool noted = early ? std::exchange(sawEarlyWork_, true) : sawLateWork_.exchange(true);
  if (!noted) {
    RecordWriter(note, RecordType::kSkipped)
        .number(static_cast<uint8_t>(early ? SkipReason::kEarly : SkipReason::kLate))
        .number(submitNs - std::min(submitNs, startNs_));
  }
  return false;
}

}  // namespace gpu_tracer
