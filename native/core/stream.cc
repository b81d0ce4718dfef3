#include "core/stream.h"

#include <algorithm>

#include "core/containers.h"
#include "platform/platform.h"

namespace gpu_tracer {
namespace {

// Enough of a device's clock samples to give a new feed its drift.
constexpr ptrdiff_t kRememberedClocks = 8;

}  // namespace

Stream::Stream() {
  Bytes record;
  RecordWriter(record, RecordType::kProcess)
      .number(platform::processId())
      .text(platform::commandLine())
      .text(platform::hostName())
      .uint64(platform::hostNs())
      .uint64(platform::wallNs());
  define({}, record);
}

std::shared_ptr<Feed> Stream::openFeed(Scope scope, uint32_t zones) {
  auto feed = std::make_shared<Feed>(scope, zones);
  const std::lock_guard lock(mutex_);
  for (const auto* list : {&definitions_, &clocks_}) {
    for (const Remembered& each : *list) {
      if (scope.includes(each.topic)) feed->write(each.records, 0);
    }
  }
  eraseIf(feeds_, [](const std::weak_ptr<Feed>& each) { return each.expired(); });
  feeds_.push_back(feed);
  return feed;
}

void Stream::publish(const Topic& topic, const Bytes& records, uint32_t zones) {
  const std::lock_guard lock(mutex_);
  send(topic, records, zones);
}

void Stream::define(const Topic& topic, const Bytes& records) {
  const std::lock_guard lock(mutex_);
  if (definitions_.empty() || definitions_.back().topic.device != topic.device)
    definitions_.push_back({topic, {}});
  Bytes& remembered = definitions_.back().records;
  remembered.insert(remembered.end(), records.begin(), records.end());
  send(topic, records, 0);
}

void Stream::publishClock(const Topic& topic, const Bytes& record) {
  const std::lock_guard lock(mutex_);
  const auto sameDevice = [&](const Remembered& each) { return each.topic.device == topic.device; };
  if (std::count_if(clocks_.begin(), clocks_.end(), sameDevice) == kRememberedClocks) {
    clocks_.erase(std::find_if(clocks_.begin(), clocks_.end(), sameDevice));
  }
  clocks_.push_back({topic, record});
  send(topic, record, 0);
}

void Stream::warn(const Topic& topic, std::string_view text) {
  Bytes record;
  RecordWriter(record, RecordType::kWarning).text(text);
  // What is wrong with a device is still wrong for a tracer that comes later.
  if (topic.device != 0) {
    define(topic, record);
  } else {
    publish(topic, record);
  }
}

void Stream::forgetDevice(uint32_t device) {
  const std::lock_guard lock(mutex_);
  const auto isOfDevice = [device](const Remembered& each) { return each.topic.device == device; };
  eraseIf(definitions_, isOfDevice);
  eraseIf(clocks_, isOfDevice);
  for (QueueUse& use : queues_) use.gone = use.gone || use.topic.device == device;
  closeWindows({}, 0);
}

Stream::Numbering Stream::number(const Topic& topic, uint32_t queue, size_t count) {
  const std::lock_guard lock(mutex_);
  auto use =
      std::find_if(queues_.begin(), queues_.end(), [&](const QueueUse& each) { return each.queue == queue; });
  if (use == queues_.end()) use = queues_.insert(use, {topic, queue, 0, false});
  sequence_ += count;
  use->lastSequence = sequence_ - 1;
  const auto watches = [&](const OpenWindows& each) { return each.scope.includes(topic); };
  return {sequence_ - count, std::any_of(windows_.begin(), windows_.end(), watches)};
}

uint64_t Stream::nextSequence() {
  const std::lock_guard lock(mutex_);
  return sequence_;
}

uint64_t Stream::beginWindow(const Scope& scope, uint64_t id, uint64_t parent, uint32_t name) {
  const std::lock_guard lock(mutex_);
  auto open = std::find_if(windows_.begin(), windows_.end(),
                           [&](const OpenWindows& each) { return each.scope.session == scope.session; });
  if (open == windows_.end()) open = windows_.insert(open, {scope, 0});
  open->count++;

  scratch_.clear();
  RecordWriter(scratch_, RecordType::kWindowBegin)
      .number(id)
      .number(parent)
      .number(name)
      .number(scope.device)
      .number(sequence_)
      .uint64(platform::hostNs());
  send({0, false, scope.session}, scratch_, 0);
  return sequence_;
}

void Stream::endWindow(const Scope& scope, uint64_t id, uint64_t firstSequence) {
  const std::lock_guard lock(mutex_);
  const auto used = [&](const QueueUse& use) {
    return use.lastSequence >= firstSequence && scope.includes(use.topic);
  };
  const auto count = static_cast<uint32_t>(std::count_if(queues_.begin(), queues_.end(), used));
  scratch_.clear();
  {
    RecordWriter record(scratch_, RecordType::kWindowEnd);
    record.number(id).number(sequence_).uint64(platform::hostNs()).number(count);
    for (const QueueUse& use : queues_) {
      if (used(use)) record.number(use.queue).number(use.lastSequence);
    }
  }
  send({0, false, scope.session}, scratch_, std::max(count, 1U));
  closeWindows(scope, 1);
}

void Stream::abandonWindows(const Scope& scope) {
  const std::lock_guard lock(mutex_);
  closeWindows(scope, SIZE_MAX);
}

void Stream::frame(const Topic& topic) {
  const std::lock_guard lock(mutex_);
  scratch_.clear();
  RecordWriter(scratch_, RecordType::kFrame).number(sequence_).uint64(platform::hostNs());
  send(topic, scratch_, 0);
}

void Stream::send(const Topic& topic, const Bytes& records, uint32_t zones) {
  for (const std::weak_ptr<Feed>& each : feeds_) {
    const std::shared_ptr<Feed> feed = each.lock();
    if (feed && feed->scope().includes(topic)) feed->write(records, zones);
  }
}

void Stream::closeWindows(const Scope& scope, size_t count) {
  for (OpenWindows& open : windows_) {
    if (open.scope.session == scope.session) open.count -= std::min(open.count, count);
  }
  eraseIf(windows_, [](const OpenWindows& open) { return open.count == 0; });
  // A window may yet name a queue of a device that was destroyed inside it.
  if (windows_.empty()) eraseIf(queues_, [](const QueueUse& use) { return use.gone; });
}

}  // namespace gpu_tracer
