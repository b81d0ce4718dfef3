#include "cuda/end_markers.h"

#include "cuda/driver.h"

namespace gpu_tracer::cuda {

bool EndMarkers::put(uint32_t contextId, Handle stream, bool perThreadStream) {
  using Fill = uint32_t (*)(uint64_t address, uint32_t value, size_t count, Handle stream);
  static const auto fill = reinterpret_cast<Fill>(findInDriver("cuMemsetD32Async"));
  // CU_STREAM_PER_THREAD.
  if (stream == nullptr && perThreadStream) stream = reinterpret_cast<Handle>(2);
  const uint64_t address = memoryOf(contextId);
  return fill != nullptr && address != 0 && fill(address, kValue, 1, stream) == 0;
}

uint64_t EndMarkers::memoryOf(uint32_t contextId) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = memory_.find(contextId); known != memory_.end()) return known->second;
  }
  // In any other mode, allocating would break a capture that is under way in another stream.
  constexpr uint32_t kRelaxedCapture = 2;
  uint32_t mode = kRelaxedCapture;
  uint64_t address = 0;
  if (callDriver("cuThreadExchangeStreamCaptureMode", &mode)) {
    if (!callDriver("cuMemAlloc_v2", &address, sizeof kValue)) address = 0;
    callDriver("cuThreadExchangeStreamCaptureMode", &mode);
  }
  const std::lock_guard lock(mutex_);
  return memory_[contextId] = address;
}

}  // namespace gpu_tracer::cuda
