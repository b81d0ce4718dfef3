#include "cuda/stream.h"

#include <algorithm>

#include "cuda/device.h"
#include "cuda/submission.h"

namespace gpu_tracer::cuda {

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
}

void Stream::beginLabels(const Launch& launch) {
  if (!launch.ranges) return keepLabels(0);
  const auto& ranges = *launch.ranges;
  const auto firstNew = std::mismatch(ranges.begin(), ranges.end(), labels_.begin(), labels_.end()).first;
  keepLabels(static_cast<size_t>(firstNew - ranges.begin()));
  for (auto range = firstNew; range != ranges.end(); ++range) {
    const std::string& text = labels_.emplace_back(*range)->text;
    publishLabel(true, process_.names().internLabel(text.empty() ? "(unnamed range)" : text));
  }
}

bool Stream::endLabels(bool all) {
  const auto isOver = [all](const auto& range) { return all || (range->ended && range->launches == 0); };
  keepLabels(static_cast<size_t>(std::find_if(labels_.begin(), labels_.end(), isOver) - labels_.begin()));
  return !labels_.empty();
}

void Stream::keepLabels(size_t count) {
  for (; labels_.size() > count; labels_.pop_back()) publishLabel(false, Names::kOther);
}

void Stream::publishLabel(bool begins, NameId name) {
  encoded_.clear();
  RecordWriter(encoded_, RecordType::kQueueLabel).number(id_).number(begins ? 1 : 0).number(name);
  process_.bus().publishQueueLabels(device_.origin(), encoded_);
}

}  // namespace gpu_tracer::cuda
