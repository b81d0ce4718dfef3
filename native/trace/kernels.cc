#include "trace/kernels.h"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace gpu_tracer {
namespace {

// Longer code is left out, so that a record always fits in its 16 MiB.
constexpr size_t kMaxCodeBytes = size_t{4} << 20;

}  // namespace

KernelId Kernels::intern(uint64_t identity, const std::function<KernelFacts()>& describe) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = ids_.find(identity); known != ids_.end()) return known->second;
    if (identities_.size() >= kMaxNames) return 0;
  }
  // This may call the driver, so other threads that create pipelines must not wait for it.
  const KernelFacts facts = describe();
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = ids_.try_emplace(identity, static_cast<KernelId>(identities_.size() + 1));
  if (isNew) {
    identities_.push_back(identity);
    publish(entry->second, facts);
  }
  return entry->second;
}

uint64_t Kernels::identityOf(KernelId kernel) {
  const std::lock_guard lock(mutex_);
  return kernel != 0 ? identities_[kernel - 1] : 0;
}

void Kernels::addFacts(KernelId kernel, const KernelFacts& facts) {
  const std::lock_guard lock(mutex_);
  if (kernel != 0) publish(kernel, facts);
}

void Kernels::publish(KernelId kernel, const KernelFacts& facts) {
  std::array<char, 17> identity{};
  static_cast<void>(std::snprintf(identity.data(), identity.size(), "%016" PRIx64, identities_[kernel - 1]));
  Bytes bytes;
  {
    RecordWriter record(bytes, RecordType::kKernel);
    record.number(kernel).text(identity.data());
    for (const auto& [name, text] : facts.texts) record.namedAttribute(name, AttributeType::kText).text(text);
    for (const auto& [name, number] : facts.numbers)
      record.namedAttribute(name, AttributeType::kFloat64).float64(number);
    for (const auto& [name, code] : facts.code) {
      if (code.size() <= kMaxCodeBytes)
        record.namedAttribute(name, AttributeType::kBytes)
            .number(code.size())
            .bytes(code.data(), code.size());
    }
  }
  bus_.define({}, bytes);
}

}  // namespace gpu_tracer
