#include "trace/host_spans.h"

#include <string>

namespace gpu_tracer {
namespace {

// Enough for any span, so that writing one allocates once.
constexpr size_t kRecordBytes = 96;

// The child of a fork has a new HostSpans, which must define the thread again.
thread_local const HostSpans* definedBy = nullptr;
thread_local uint64_t thisThread = 0;

}  // namespace

void HostSpans::publish(const Origin& origin, const HostSpan& span) {
  const uint64_t endNs = span.endNs != 0 ? span.endNs : platform::hostNs();
  if (endNs < span.startNs) return;
  const uint64_t thread = span.thread ? *span.thread : idOfThisThread();
  Bytes bytes;
  bytes.reserve(kRecordBytes);
  {
    RecordWriter record(bytes, RecordType::kHostSpan);
    record.number(thread).number(span.name).uint64(span.startNs).number(endNs - span.startNs);
    const auto add = [&record](AttributeKey key, uint64_t value) {
      if (value != 0) record.attribute(key, value);
    };
    add(AttributeKey::kActivity, static_cast<uint8_t>(span.activity));
    add(AttributeKey::kBytes, span.bytes);
    add(AttributeKey::kStack, span.stack);
    add(AttributeKey::kLine, span.line);
    add(AttributeKey::kAsync, span.isAsync ? 1 : 0);
    add(AttributeKey::kOwner, span.window);
    add(AttributeKey::kName, span.kernelName);
    record.bytes(span.attributes.data(), span.attributes.size());
    if (!span.flagName.empty())
      record.namedAttribute(span.flagName, AttributeType::kUnsigned).number(span.flag ? 1 : 0);
  }
  bus_.publishHostEvent(origin, span.startNs, endNs, bytes);
  published_();
}

uint64_t HostSpans::idOfThisThread() { return definedBy == this ? thisThread : defineThread(std::nullopt); }

uint64_t HostSpans::defineThread(std::optional<std::string_view> name) {
  const auto define = [this](std::string_view text) {
    Bytes record;
    RecordWriter(record, RecordType::kThread).number(thisThread).text(text);
    bus_.define({}, record);
  };
  if (definedBy != this) {
    definedBy = this;
    const std::lock_guard lock(mutex_);
    thisThread = threads_ < kMaxThreads ? platform::threadId() : 0;
    if (threads_++ == kMaxThreads) define("other threads");
  }
  if (thisThread != 0) define(name ? std::string(*name) : platform::threadName());
  return thisThread;
}

}  // namespace gpu_tracer
