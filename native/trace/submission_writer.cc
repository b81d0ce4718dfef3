#include "trace/submission_writer.h"

#include <algorithm>
#include <iterator>

namespace gpu_tracer {
namespace {

// Writes the length of a submission's attributes, and then the attributes.
void putAttributes(RecordWriter& record, const SubmissionHeader& header) {
  const CostAttributes& cost = header.cost;
  const EventAttribute all[] = {{AttributeKey::kTimestamps, cost.timestamps},
                                {AttributeKey::kLostOverlap, cost.lostOverlapNs},
                                {AttributeKey::kMostLostOverlap, cost.mostLostOverlapNs},
                                {AttributeKey::kHostTime, cost.hostNs},
                                {AttributeKey::kBackgroundTime, cost.backgroundNs},
                                {AttributeKey::kLibraryTime, cost.libraryNs},
                                {AttributeKey::kChance, cost.chancePpm},
                                {AttributeKey::kUnseenWork, static_cast<uint8_t>(header.unseenWork)}};
  uint8_t bytes[std::size(all) * 2 * kMaxVarintBytes];
  EventWriter writer{bytes};
  for (const EventAttribute& each : all) {
    if (each.value != 0) writer.putAttribute(each);
  }
  const auto length = static_cast<size_t>(writer.at - bytes);
  record.number(length).bytes(bytes, length);
}

}  // namespace

SubmissionWriter::SubmissionWriter(Bytes& out, const SubmissionHeader& header, size_t maxRecordBytes)
    : out_(out),
      header_(header),
      maxRecordBytes_(maxRecordBytes),
      events_{buffer_.data()},
      limit_(buffer_.data() + std::min(buffer_.size() - EventWriter::kMaxBytes, maxRecordBytes)) {
  startRecord();
}

void SubmissionWriter::finish() {
  flushBuffer();
  record_.reset();
}

// Each record repeats the header and counts from the base again, so that it can be read without the others.
void SubmissionWriter::startRecord() {
  recordStart_ = out_.size();
  RecordWriter& record = record_.emplace(out_, RecordType::kSubmission);
  record.number(header_.queue).number(header_.sequence).number(static_cast<uint8_t>(header_.detail));
  record.uint64(header_.submitNs).number(header_.completeNs - header_.submitNs).number(header_.timed ? 1 : 0);
  if (header_.timed) record.uint64(header_.baseTicks).signedNumber(header_.lengthTicks);
  putAttributes(record, header_);
  events_.lastTicks = 0;
  events_.lastId = 0;
  events_.sampled = header_.cost.chancePpm != 0;
}

void SubmissionWriter::makeRoom() {
  if (flushBuffer() < maxRecordBytes_) return;
  out_[recordStart_] = static_cast<uint8_t>(RecordType::kSubmissionPart);
  startRecord();
}

size_t SubmissionWriter::flushBuffer() {
  const auto size = static_cast<size_t>(std::exchange(events_.at, buffer_.data()) - buffer_.data());
  return record_ ? record_->bytes(buffer_.data(), size).size() : 0;
}

}  // namespace gpu_tracer
