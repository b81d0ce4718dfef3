#include "cuda/stream.h"

#include <algorithm>

#include "cuda/device.h"
#include "cuda/submission.h"

namespace gpu_tracer::cuda {
namespace {

bool isOver(const Range& range) { return range.ended && range.launches == 0; }

}  // namespace

Stream::Stream(ProcessState& process, Device& device, const std::string& name)
    : process_(process), device_(device), id_(process.newId()) {
  constexpr uint32_t kValidBits = 64;
  Bytes record;
  RecordWriter(record, RecordType::kQueue)
      .number(id_)
      .number(device.origin().device)
      .number(kValidBits)
      .number(static_cast<uint8_t>(ResetMethod::kHost))
      .text(process.queueNames().claim(id_, name));
  process.bus().define(device.origin(), record);
}

void Stream::publishOldest() {
  Launch& launch = pending_.front();
  beginLabels(launch);
  RecordBus& bus = process_.bus();
  encoded_.clear();
  if (bus.wantsSubmissions(device_.origin(), launch.call.fromNs))
    endNs_ = encodeSubmission(process_, launch, endNs_, encoded_);
  bus.publishSubmissions(device_.origin(), launch.call.fromNs, encoded_,
                         static_cast<uint32_t>(launch.work.size() + 1));
  if (launch.ranges) {
    for (const auto& range : *launch.ranges) range->launches--;
  }
  pending_.pop_front();
  unpublished_--;
}

void Stream::beginLabels(const Launch& launch) {
  if (!launch.ranges) return keepLabels(0);
  const auto& ranges = *launch.ranges;
  const auto firstNew = std::mismatch(ranges.begin(), ranges.end(), labels_.begin(), labels_.end()).first;
  keepLabels(static_cast<size_t>(firstNew - ranges.begin()));
  for (auto range = firstNew; range != ranges.end(); ++range) {
    const uint64_t number = labels_.emplace_back(*range)->number;
    publishLabel(true, **range, paused_.erase(number) > 0);
  }
}

bool Stream::endLabels(bool all) {
  const auto mustEnd = [all](const auto& range) { return all || isOver(*range); };
  endPausedLabels(all);
  keepLabels(static_cast<size_t>(std::find_if(labels_.begin(), labels_.end(), mustEnd) - labels_.begin()),
             all);
  return !labels_.empty() || !paused_.empty();
}

void Stream::keepLabels(size_t count, bool endsAll) {
  // A paused label may lie inside one that ends now.
  if (labels_.size() > count) endPausedLabels(endsAll);
  for (; labels_.size() > count; labels_.pop_back()) {
    const std::shared_ptr<Range>& range = labels_.back();
    const bool pauses = !endsAll && !isOver(*range);
    if (pauses) paused_.emplace(range->number, range);
    publishLabel(false, *range, pauses);
  }
}

void Stream::endPausedLabels(bool all) {
  for (auto each = paused_.begin(); each != paused_.end();) {
    const Range& range = *each->second;
    const bool ends = all || isOver(range);
    if (ends) {
      publishLabel(true, range, true);
      publishLabel(false, range, false);
    }
    each = ends ? paused_.erase(each) : std::next(each);
  }
}

void Stream::publishLabel(bool begins, const Range& range, bool isAtPause) {
  const NameId name = begins
                          ? process_.names().internLabel(range.text.empty() ? "(unnamed range)" : range.text)
                          : Names::kOther;
  encoded_.clear();
  {
    RecordWriter record(encoded_, RecordType::kQueueLabel);
    record.number(id_).number(begins ? 1 : 0).number(name);
    if (isAtPause) record.namedAttribute("pause", AttributeType::kUnsigned).number(range.number);
  }
  process_.bus().publishQueueLabels(device_.origin(), encoded_);
}

}  // namespace gpu_tracer::cuda
