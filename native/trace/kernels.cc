#include "trace/kernels.h"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace gpu_tracer {
namespace {

// Longer code is left out, so that a record always fits in its 16 MiB.
constexpr size_t kMaxCodeBytes = size_t{4} << 20;

Bytes encodeAttributes(const KernelFacts& facts) {
  Bytes bytes;
  {
    RecordWriter record(bytes, RecordType::kKernel);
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
  return {bytes.begin() + kRecordHeaderBytes, bytes.end()};
}

}  // namespace

KernelId Kernels::intern(uint64_t identity, const std::function<KernelFacts()>& describe) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = ids_.find(identity); known != ids_.end()) return known->second;
    if (kernels_.size() >= kMaxNames) return 0;
  }
  // This may call the driver, so other threads that create pipelines must not wait for it.
  const Bytes attributes = encodeAttributes(describe());
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = ids_.try_emplace(identity, static_cast<KernelId>(kernels_.size() + 1));
  if (isNew) {
    kernels_.push_back({identity, attributes});
    publish(entry->second, attributes);
  }
  return entry->second;
}

uint64_t Kernels::identityOf(KernelId kernel) {
  const std::lock_guard lock(mutex_);
  return kernel != 0 ? kernels_[kernel - 1].identity : 0;
}

void Kernels::addFacts(KernelId kernel, const KernelFacts& facts) {
  const std::lock_guard lock(mutex_);
  if (kernel != 0) publish(kernel, encodeAttributes(facts));
}

KernelId Kernels::withWgsl(KernelId compiled, const std::string& wgslIdentity, KernelFacts facts) {
  if (compiled == 0) return 0;
  const std::lock_guard lock(mutex_);
  const std::pair key{kernels_[compiled - 1].identity, wgslIdentity};
  if (const auto known = idsByWgsl_.find(key); known != idsByWgsl_.end()) return known->second;
  KernelId kernel = compiled;
  if (std::exchange(kernels_[compiled - 1].hasWgsl, true)) {
    if (kernels_.size() >= kMaxNames) return 0;
    kernels_.push_back(kernels_[compiled - 1]);
    kernel = static_cast<KernelId>(kernels_.size());
    publish(kernel, kernels_.back().attributes);
  }
  facts.texts.emplace_back("wgslIdentity", wgslIdentity);
  publish(kernel, encodeAttributes(facts));
  return idsByWgsl_[key] = kernel;
}

void Kernels::publish(KernelId kernel, const Bytes& attributes) {
  std::array<char, 17> identity{};
  static_cast<void>(
      std::snprintf(identity.data(), identity.size(), "%016" PRIx64, kernels_[kernel - 1].identity));
  Bytes bytes;
  RecordWriter(bytes, RecordType::kKernel)
      .number(kernel)
      .text(identity.data())
      .bytes(attributes.data(), attributes.size());
  bus_.define({}, bytes);
}

}  // namespace gpu_tracer
