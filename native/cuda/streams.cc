#include "cuda/streams.h"

#include <algorithm>

namespace gpu_tracer::cuda {

Stream* Streams::find(Key key) {
  if (const auto own = own_.find(key); own != own_.end()) return &own->second;
  const auto borrowed = borrowed_.find(key);
  return borrowed != borrowed_.end() ? borrowed->second : nullptr;
}

Stream& Streams::add(Key key, Device& device) {
  if (own_.size() < kMaxOwnQueues)
    return own_.try_emplace(key, process_, device, "stream " + std::to_string(key.second)).first->second;
  const auto idle = std::find_if(spares_.begin(), spares_.end(), [&device](const Spare& spare) {
    return &spare.stream.device() == &device && spare.stream.isIdle();
  });
  if (idle != spares_.end()) borrowed_.erase(idle->borrower);
  Spare& spare = idle != spares_.end() ? *idle : spares_.emplace_back(process_, device);
  spare.borrower = key;
  borrowed_[key] = &spare.stream;
  return spare.stream;
}

}  // namespace gpu_tracer::cuda
