#include "trace/queue_names.h"

#include <algorithm>

namespace gpu_tracer {
namespace {

std::string numbered(const std::string& name, uint32_t number) {
  return number == 1 ? name : name + " #" + std::to_string(number);
}

}  // namespace

std::string QueueNames::claim(uint32_t queue, const std::string& wanted) {
  const std::lock_guard lock(mutex_);
  releaseLocked(queue);
  uint32_t& number = firstFree_.try_emplace(wanted, 1).first->second;
  while (!taken_.insert(numbered(wanted, number)).second) number++;
  claims_[queue] = {wanted, number};
  return numbered(wanted, number);
}

void QueueNames::release(uint32_t queue) {
  const std::lock_guard lock(mutex_);
  releaseLocked(queue);
}

void QueueNames::releaseLocked(uint32_t queue) {
  const auto entry = claims_.extract(queue);
  if (entry.empty()) return;
  const auto& [wanted, number] = entry.mapped();
  taken_.erase(numbered(wanted, number));
  if (number == 1) {
    firstFree_.erase(wanted);
  } else if (const auto free = firstFree_.find(wanted); free != firstFree_.end()) {
    free->second = std::min(free->second, number);
  }
}

}  // namespace gpu_tracer
