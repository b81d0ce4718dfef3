#include "core/stream.h"

#include <algorithm>

#include "core/containers.h"
#include "platform/platform.h"

namespace gpu_tracer {
namespace {

// Enough of a device's clock samples to give a new feed its drift.
constexpr size_t kRememberedClocks = 8;

}  // namespace

template <typename Visit>
void Stream::forEachFeed(const Topic& topic, Visit visit) {
  for (const std::weak_ptr<Feed>& each : feeds_) {
    const std::shared_ptr<Feed> feed = each.lock();
    if (feed && feed->scope().includes(topic)) visit(*feed);
  }
}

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
  for (const auto& [device, each] : remembered_) {
    if (!scope.includes(each.topic)) continue;
    feed->write(each.definitions, 0);
    for (const Bytes& clock : each.clocks) feed->write(clock, 0);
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
  Bytes& remembered = rememberedOf(topic).definitions;
  remembered.insert(remembered.end(), records.begin(), records.end());
  send(topic, records, 0);
}

void Stream::publishClock(const Topic& topic, const Bytes& record) {
  const std::lock_guard lock(mutex_);
  std::deque<Bytes>& clocks = rememberedOf(topic).clocks;
  if (clocks.size() == kRememberedClocks) clocks.pop_front();
  clocks.push_back(record);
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
  remembered_.erase(device);
}

Stream::Numbering Stream::number(const Topic& topic, uint32_t queue, size_t count) {
  const std::lock_guard lock(mutex_);
  sequence_ += count;
  const auto watches = [&](const OpenWindows& each) { return each.scope.includes(topic); };
  const bool inWindow = std::any_of(windows_.begin(), windows_.end(), watches);
  if (inWindow) {
    const auto [last, isNew] = lastSequences_.try_emplace(queue);
    if (!isNew) queueUses_.erase(last->second);
    last->second = sequence_ - 1;
    queueUses_[sequence_ - 1] = {topic, queue};
  }
  return {sequence_ - count, inWindow};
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
  const auto first = queueUses_.lower_bound(firstSequence);
  const auto inScope = [&](const auto& use) { return scope.includes(use.second.topic); };
  const auto count = static_cast<uint32_t>(std::count_if(first, queueUses_.end(), inScope));
  scratch_.clear();
  {
    RecordWriter record(scratch_, RecordType::kWindowEnd);
    record.number(id).number(sequence_).uint64(platform::hostNs()).number(count);
    for (auto use = first; use != queueUses_.end(); ++use) {
      if (inScope(*use)) record.number(use->second.queue).number(use->first);
    }
  }
  send({0, false, scope.session}, scratch_, std::max(count, 1U));
  closeWindows(scope, 1);
}

void Stream::endSession(const Scope& scope) {
  const std::lock_guard lock(mutex_);
  forEachFeed({0, false, scope.session}, [&](Feed& feed) { feed.forgetFrameSource(scope.session); });
  closeWindows(scope, SIZE_MAX);
}

void Stream::frame(const Topic& topic) {
  const std::lock_guard lock(mutex_);
  scratch_.clear();
  RecordWriter(scratch_, RecordType::kFrame).number(sequence_).uint64(platform::hostNs());
  forEachFeed(topic, [&](Feed& feed) {
    if (feed.endsFrame(topic.session)) feed.write(scratch_, 0);
  });
}

void Stream::send(const Topic& topic, const Bytes& records, uint32_t zones) {
  forEachFeed(topic, [&](Feed& feed) { feed.write(records, zones); });
}

Stream::Remembered& Stream::rememberedOf(const Topic& topic) {
  Remembered& remembered = remembered_[topic.device];
  remembered.topic = topic;
  return remembered;
}

void Stream::closeWindows(const Scope& scope, size_t count) {
  for (OpenWindows& open : windows_) {
    if (open.scope.session == scope.session) open.count -= std::min(open.count, count);
  }
  eraseIf(windows_, [](const OpenWindows& open) { return open.count == 0; });
  if (!windows_.empty()) return;
  queueUses_.clear();
  lastSequences_.clear();
}

}  // namespace gpu_tracer
