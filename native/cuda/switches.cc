#include "cuda/switches.h"

namespace gpu_tracer::cuda {
namespace {

bool has(uint8_t clients, Client client) { return (clients & static_cast<uint8_t>(client)) != 0; }

// Calls `apply(isOn)` if CUPTI must be told.
template <typename Apply>
Result change(std::atomic<uint8_t>& wish, Client client, bool isOn, Apply apply) {
  const auto bit = static_cast<uint8_t>(client);
  const uint8_t before = wish;
  const auto after = static_cast<uint8_t>(isOn ? before | bit : before & ~bit);
  wish = after;
  const Result result = (before != 0) == (after != 0) ? Result::kSuccess : apply(after != 0);
  if (result != Result::kSuccess && isOn) wish = before;
  return result;
}

}  // namespace

Result Switches::setCallback(Client client, bool isOn, Domain domain, uint32_t id) {
  if (static_cast<uint32_t>(domain) >= kDomains || id >= kCallbacks) return Result::kInvalidParameter;
  const std::lock_guard lock(mutex_);
  return change(callbacks_[static_cast<uint32_t>(domain)][id], client, isOn,
                [&](bool on) { return cupti_.enableCallback(on ? 1 : 0, subscriber_, domain, id); });
}

Result Switches::setDomain(Client client, bool isOn, Domain domain) {
  if (static_cast<uint32_t>(domain) >= kDomains) return Result::kInvalidParameter;
  if (!isOn) {
    // CUPTI's own call for this would turn off the other client's callbacks too.
    for (uint32_t id = 0; id < kCallbacks; id++) setCallback(client, false, domain, id);
    return Result::kSuccess;
  }
  const std::lock_guard lock(mutex_);
  const Result result = cupti_.enableDomain(1, subscriber_, domain);
  if (result != Result::kSuccess) return result;
  for (Wish& wish : callbacks_[static_cast<uint32_t>(domain)]) wish |= static_cast<uint8_t>(client);
  return result;
}

bool Switches::wantsCallback(Client client, Domain domain, uint32_t id) const {
  const auto index = static_cast<uint32_t>(domain);
  return index < kDomains && id < kCallbacks && has(callbacks_[index][id], client);
}

Result Switches::setRecords(Client client, bool isOn, RecordKind kind) {
  if (static_cast<uint32_t>(kind) >= kKinds) return Result::kInvalidParameter;
  const std::lock_guard lock(mutex_);
  return change(records_[static_cast<uint32_t>(kind)], client, isOn, [&](bool on) {
    if (kind == RecordKind::kKernel && pausingThreads_ > 0) return Result::kSuccess;
    return on ? cupti_.enable(kind) : cupti_.disable(kind);
  });
}

bool Switches::wantsRecords(Client client, RecordKind kind) const {
  return static_cast<uint32_t>(kind) < kKinds && has(records_[static_cast<uint32_t>(kind)], client);
}

void Switches::pauseKernels() {
  const std::lock_guard lock(mutex_);
  if (pausingThreads_++ > 0) return;
  pauseCount_++;
  cupti_.disable(RecordKind::kKernel);
}

void Switches::resumeKernels(bool forAllThreads) {
  const std::lock_guard lock(mutex_);
  if (pausingThreads_ == 0) return;
  pausingThreads_ = forAllThreads ? 0 : pausingThreads_ - 1;
  if (pausingThreads_ > 0) return;
  if (records_[static_cast<uint32_t>(RecordKind::kKernel)] != 0) cupti_.enable(RecordKind::kKernel);
  pauseCount_++;
}

}  // namespace gpu_tracer::cuda
