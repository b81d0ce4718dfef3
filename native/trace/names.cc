#include "trace/names.h"

#include <mutex>

namespace gpu_tracer {

Names::Names(RecordBus& bus) : bus_(bus) {
  intern("(other names)");
  intern("submit");
}

NameId Names::internLabel(std::string_view text, const SourceLocation& source) {
  const auto intern = [&] { return find(text, source, 0, kMaxLabels); };
  return source.file.empty() ? labels_.get(text, intern) : intern();
}

NameId Names::intern(std::string_view text, KernelId kernel) { return find(text, {}, kernel, kMaxNames); }

std::string Names::text(NameId name) {
  const std::shared_lock lock(mutex_);
  const std::string& key = keys_[name];
  return key.substr(0, key.find('\0'));
}

KernelId Names::kernelOf(NameId name) {
  const std::shared_lock lock(mutex_);
  return kernels_[name];
}

NameId Names::find(std::string_view text, const SourceLocation& source, KernelId kernel, size_t limit) {
  text = cutText(text, kMaxNameBytes);
  std::string located;
  if (!source.file.empty()) {
    located.append(text).append(1, '\0').append(source.file).append(1, '\0');
    located.append(std::to_string(source.line)).append(1, '\0').append(source.function);
  }
  if (kernel != 0) located.append(text).append(1, '\0').append(std::to_string(kernel));
  const std::string_view key = located.empty() ? text : located;
  {
    const std::shared_lock lock(mutex_);
    if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
    if (warned_ && keys_.size() >= limit) return kOther;
  }

  const std::lock_guard lock(mutex_);
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  Bytes record;
  if (keys_.size() >= limit) {
    RecordWriter(record, RecordType::kWarning)
        .text("There are more than " + std::to_string(limit) +
              " different zone names, so the rest are grouped as \"(other names)\". Keep counters and ids "
              "out of names.");
    bus_.define({}, record);
    warned_ = true;
    return kOther;
  }
  const auto id = static_cast<NameId>(keys_.size());
  ids_.emplace(keys_.emplace_back(key), id);
  kernels_.push_back(kernel);
  if (kernel != 0)
    firstWithText_[id] =
        kernelsByText_.try_emplace(std::string_view(keys_.back()).substr(0, text.size()), id).first->second;
  {
    RecordWriter name(record, RecordType::kName);
    name.number(id).text(text).text(source.file).number(source.line).text(source.function);
    if (kernel != 0) name.attribute(AttributeKey::kKernel, kernel);
  }
  bus_.define({}, record);
  count_ = keys_.size();
  return id;
}

}  // namespace gpu_tracer
