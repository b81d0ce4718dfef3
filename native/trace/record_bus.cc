#include "trace/record_bus.h"

#include <algorithm>
#include <utility>

#include "platform/platform.h"
#include "trace/process_record.h"
#include "util/containers.h"

namespace gpu_tracer {
namespace {

// Enough of a device's clock samples for a new reader to work out its drift.
constexpr size_t kRememberedClocks = 8;
// A session forgets its oldest open zones past this many, too.
constexpr size_t kMaxOpenWindows = 1 << 17;

}  // namespace

template <typename Visit>
void RecordBus::forEachReader(const Origin& origin, Visit visit) {
  for (const Reader& reader : readers_) {
    if (!reader.scope.includes(origin)) continue;
    if (const std::shared_ptr<ReaderBuffer> buffer = reader.buffer.lock())
      visit(*buffer, reader.filter.get());
  }
}

template <typename Accepts>
void RecordBus::sendIf(const Origin& origin, const Bytes& records, uint32_t zones, Accepts accepts) {
  forEachReader(origin, [&](ReaderBuffer& buffer, TimeFilter* filter) {
    if (filter == nullptr || accepts(*filter)) buffer.write(records, zones);
  });
}

RecordBus::RecordBus() { define({}, processRecord()); }

std::shared_ptr<ReaderBuffer> RecordBus::addReader(Scope scope, uint32_t zones, bool wantsHostEvents,
                                                   std::shared_ptr<TimeFilter> filter) {
  auto buffer = std::make_shared<ReaderBuffer>(zones);
  const std::lock_guard lock(mutex_);
  for (const auto& [device, each] : remembered_) {
    if (!scope.includes(each.origin)) continue;
    buffer->write(each.definitions, 0);
    for (const Bytes& clock : each.clocks) buffer->write(clock, 0);
  }
  eraseIf(readers_, [](const Reader& each) { return each.buffer.expired(); });
  if (filter) hasFilter_ = true;
  if (wantsHostEvents) hasHostReader_ = true;
  readers_.push_back({scope, buffer, std::move(filter), wantsHostEvents});
  return buffer;
}

void RecordBus::define(const Origin& origin, const Bytes& records) {
  const std::lock_guard lock(mutex_);
  Bytes& remembered = rememberedOf(origin).definitions;
  remembered.insert(remembered.end(), records.begin(), records.end());
  send(origin, records);
}

void RecordBus::publishClock(const Origin& origin, const Bytes& record) {
  const std::lock_guard lock(mutex_);
  std::deque<Bytes>& clocks = rememberedOf(origin).clocks;
  if (clocks.size() == kRememberedClocks) clocks.pop_front();
  clocks.push_back(record);
  send(origin, record);
}

void RecordBus::warn(const Origin& origin, std::string_view text) {
  Bytes record;
  RecordWriter(record, RecordType::kWarning).text(text);
  // What is wrong with a device is still wrong for a tracer that comes later.
  if (origin.device != 0) return define(origin, record);
  const std::lock_guard lock(mutex_);
  send(origin, record);
}

void RecordBus::warnOfLoss(const Origin& origin, std::string_view text) {
  Bytes record;
  RecordWriter(record, RecordType::kWarning)
      .text(text)
      .namedAttribute("lost", AttributeType::kUnsigned)
      .number(origin.device);
  define(origin, record);
}

void RecordBus::warnOnce(std::string_view text) {
  {
    const std::lock_guard lock(mutex_);
    if (warnings_.count(text) > 0) return;
    warnings_.emplace(text);
  }
  Bytes record;
  RecordWriter(record, RecordType::kWarning).text(text);
  define({}, record);
}

void RecordBus::forgetDevice(uint32_t device) {
  const std::lock_guard lock(mutex_);
  remembered_.erase(device);
}

RecordBus::Numbering RecordBus::numberSubmissions(const Origin& origin, uint32_t queue, size_t count) {
  const std::lock_guard lock(mutex_);
  sequence_ += count;
  const auto watches = [&](const OpenWindows& each) { return each.scope.includes(origin); };
  const bool inWindow = std::any_of(windows_.begin(), windows_.end(), watches);
  if (inWindow) {
    const auto [last, isNew] = lastSequences_.try_emplace(queue);
    if (!isNew) queueUses_.erase(last->second);
    last->second = sequence_ - 1;
    queueUses_[sequence_ - 1] = {origin, queue};
  }
  return {sequence_ - count, inWindow};
}

uint64_t RecordBus::nextSequence() {
  const std::lock_guard lock(mutex_);
  return sequence_;
}

bool RecordBus::wantsSubmissions(const Origin& origin, uint64_t submitNs) {
  if (!hasFilter_.load(std::memory_order_relaxed)) return true;
  const std::lock_guard lock(mutex_);
  bool wanted = false;
  forEachReader(origin, [&](ReaderBuffer& /*buffer*/, const TimeFilter* filter) {
    wanted = wanted || filter == nullptr || filter->includes(submitNs);
  });
  return wanted;
}

void RecordBus::publishSubmissions(const Origin& origin, uint64_t submitNs, const Bytes& records,
                                   uint32_t zones) {
  const std::lock_guard lock(mutex_);
  forEachReader(origin, [&](ReaderBuffer& buffer, TimeFilter* filter) {
    Bytes note;
    if (filter == nullptr || filter->acceptsSubmission(submitNs, note)) {
      buffer.write(records, zones);
    } else {
      buffer.write(note, 0);
    }
  });
}

void RecordBus::publishQueueLabels(const Origin& origin, const Bytes& records) {
  const std::lock_guard lock(mutex_);
  sendIf(origin, records, 0, [](const TimeFilter& filter) { return filter.acceptsQueueLabel(); });
}

void RecordBus::publishAt(const Origin& origin, uint64_t hostNs, const Bytes& records) {
  const std::lock_guard lock(mutex_);
  sendIf(origin, records, 0, [hostNs](const TimeFilter& filter) { return filter.includes(hostNs); });
}

void RecordBus::publishHostEvent(const Origin& origin, uint64_t startNs, uint64_t endNs,
                                 const Bytes& records) {
  const std::lock_guard lock(mutex_);
  for (const Reader& reader : readers_) {
    if (!reader.wantsHostEvents || !reader.scope.includes(origin)) continue;
    if (reader.filter && !reader.filter->overlaps(startNs, endNs)) continue;
    if (const std::shared_ptr<ReaderBuffer> buffer = reader.buffer.lock()) buffer->write(records, 0);
  }
}

uint64_t RecordBus::beginWindow(const Scope& scope, uint64_t id, uint64_t parent, uint32_t name,
                                bool isScoped) {
  const std::lock_guard lock(mutex_);
  OpenWindows* open = windowsOf(scope.session);
  if (open == nullptr) open = &windows_.emplace_back(OpenWindows{scope, {}, false});
  open->ids.insert(open->ids.end(), id);
  if (open->ids.size() > kMaxOpenWindows) open->ids.erase(open->ids.begin());

  const uint64_t nowNs = platform::hostNs();
  scratch_.clear();
  {
    RecordWriter record(scratch_, RecordType::kWindowBegin);
    record.number(id).number(parent).number(name).number(scope.device).number(sequence_).uint64(nowNs);
    if (isScoped) record.attribute(AttributeKey::kAsync, 1);
  }
  sendIf({0, false, scope.session}, scratch_, 0,
         [&](TimeFilter& filter) { return filter.acceptsWindowBegin(id, nowNs); });
  return sequence_;
}

void RecordBus::endWindow(const Scope& scope, uint64_t id, uint64_t firstSequence, bool encodedWork) {
  const std::lock_guard lock(mutex_);
  const auto first = queueUses_.lower_bound(firstSequence);
  const auto inScope = [&](const auto& use) { return scope.includes(use.second.origin); };
  const auto count = static_cast<uint32_t>(std::count_if(first, queueUses_.end(), inScope));
  scratch_.clear();
  {
    RecordWriter record(scratch_, RecordType::kWindowEnd);
    record.number(id).number(sequence_).uint64(platform::hostNs()).number(count);
    for (auto use = first; use != queueUses_.end(); ++use) {
      if (inScope(*use)) record.number(use->second.queue).number(use->first);
    }
    if (encodedWork) record.attribute(AttributeKey::kEncodedWork, 1);
    if (count == 0 && scope.device == 0 && hasUntracedDevice_)
      record.attribute(AttributeKey::kUntimedReason, static_cast<uint8_t>(DropReason::kUntracedDevice));
  }
  sendIf({0, false, scope.session}, scratch_, std::max(count, 1U),
         [id](TimeFilter& filter) { return filter.acceptsWindowEnd(id); });
  closeWindows(scope, id);
}

void RecordBus::setSubmitter(const Scope& scope, uint64_t submitter) {
  const std::lock_guard lock(mutex_);
  if (OpenWindows* open = windowsOf(scope.session)) open->hasSubmitter = submitter != 0;
  scratch_.clear();
  RecordWriter(scratch_, RecordType::kSubmitter).number(sequence_).number(submitter);
  sendIf({0, false, scope.session}, scratch_, 0,
         [](const TimeFilter& filter) { return filter.includes(platform::hostNs()); });
}

bool RecordBus::isWindowOpen(uint32_t session, uint64_t id) {
  const std::lock_guard lock(mutex_);
  const OpenWindows* open = windowsOf(session);
  return open != nullptr && open->ids.count(id) > 0;
}

bool RecordBus::needsOwner(uint32_t session, size_t openOwners) {
  const std::lock_guard lock(mutex_);
  const OpenWindows* open = windowsOf(session);
  return open != nullptr && (open->hasSubmitter || open->ids.size() > openOwners);
}

void RecordBus::endSession(const Scope& scope) {
  const std::lock_guard lock(mutex_);
  forEachReader({0, false, scope.session}, [&](ReaderBuffer& buffer, const TimeFilter* /*filter*/) {
    buffer.forgetFrameMarker(scope.session);
  });
  closeWindows(scope, 0);
}

void RecordBus::markFrame(const Origin& origin, FrameSource source) {
  const std::lock_guard lock(mutex_);
  const uint64_t nowNs = platform::hostNs();
  scratch_.clear();
  RecordWriter(scratch_, RecordType::kFrame)
      .number(sequence_)
      .uint64(nowNs)
      .attribute(AttributeKey::kFrameSource, static_cast<uint8_t>(source));
  forEachReader(origin, [&](ReaderBuffer& buffer, const TimeFilter* filter) {
    if ((filter == nullptr || filter->includes(nowNs)) && buffer.endsFrame(origin.session))
      buffer.write(scratch_, 0);
  });
}

void RecordBus::send(const Origin& origin, const Bytes& records) {
  forEachReader(origin,
                [&](ReaderBuffer& buffer, const TimeFilter* /*filter*/) { buffer.write(records, 0); });
}

RecordBus::Remembered& RecordBus::rememberedOf(const Origin& origin) {
  Remembered& remembered = remembered_[origin.device];
  remembered.origin = origin;
  return remembered;
}

RecordBus::OpenWindows* RecordBus::windowsOf(uint32_t session) {
  const auto open = std::find_if(windows_.begin(), windows_.end(), [session](const OpenWindows& each) {
    return each.scope.session == session;
  });
  return open == windows_.end() ? nullptr : &*open;
}

void RecordBus::closeWindows(const Scope& scope, uint64_t id) {
  for (OpenWindows& open : windows_) {
    if (open.scope.session != scope.session) continue;
    if (id == 0) open.ids.clear();
    open.ids.erase(id);
  }
  eraseIf(windows_, [](const OpenWindows& open) { return open.ids.empty(); });
  if (!windows_.empty()) return;
  queueUses_.clear();
  lastSequences_.clear();
}

}  // namespace gpu_tracer
