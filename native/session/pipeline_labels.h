#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "trace/format.h"

namespace gpu_tracer {

// What JavaScript knows of a WebGPU pipeline, and the driver does not. Each string may be empty.
struct PipelineLabel {
  bool operator<(const PipelineLabel& other) const {
    return std::tie(label, moduleLabel, wgsl) < std::tie(other.label, other.moduleLabel, other.wgsl);
  }

  std::string label;
  std::string moduleLabel;
  std::string wgsl;
};

// Numbers those, so that a marker in a command buffer can say which one the next work has.
//
// Owned by the ProcessState. Any thread.
class PipelineLabels {
 public:
  // Returns 0 once there are too many.
  uint32_t intern(PipelineLabel label) {
    const std::lock_guard lock(mutex_);
    if (const auto known = ids_.find(label); known != ids_.end()) return known->second;
    if (byId_.size() == kMaxNames) return 0;
    const auto added = ids_.emplace(std::move(label), static_cast<uint32_t>(byId_.size() + 1)).first;
    byId_.push_back(&added->first);
    return added->second;
  }

  // Null if there is none. It stays valid.
  const PipelineLabel* find(uint64_t id) {
    const std::lock_guard lock(mutex_);
    return id > 0 && id <= byId_.size() ? byId_[id - 1] : nullptr;
  }

 private:
  std::mutex mutex_;
  std::map<PipelineLabel, uint32_t> ids_;
  std::vector<const PipelineLabel*> byId_;
};

}  // namespace gpu_tracer
