#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "trace/format.h"

namespace gpu_tracer {

// What JavaScript knows of a WebGPU pipeline, and the driver does not. lib/sources/webgpu/pipelines.ts finds
// it by the same rules for every source.
struct WebGpuPipeline {
  bool operator<(const WebGpuPipeline& other) const {
    return std::tie(name, identity) < std::tie(other.name, other.identity);
  }

  std::string name;
  // Of its kernel: a hash of its WGSL.
  std::string identity;
  // These two may be empty.
  std::string entryPoint;
  std::string wgsl;
};

// Numbers WebGPU pipelines, so that a marker or a debug name can say which one it means.
//
// Owned by the ProcessState. Any thread.
class WebGpuPipelines {
 public:
  // Returns 0 once there are too many.
  uint32_t intern(WebGpuPipeline pipeline) {
    const std::lock_guard lock(mutex_);
    if (const auto known = ids_.find(pipeline); known != ids_.end()) return known->second;
    if (byId_.size() == kMaxNames) return 0;
    const auto added = ids_.emplace(std::move(pipeline), static_cast<uint32_t>(byId_.size() + 1)).first;
    byId_.push_back(&added->first);
    return added->second;
  }

  // Null if there is none. It stays valid.
  const WebGpuPipeline* find(uint64_t id) {
    const std::lock_guard lock(mutex_);
    return id > 0 && id <= byId_.size() ? byId_[id - 1] : nullptr;
  }

 private:
  std::mutex mutex_;
  std::map<WebGpuPipeline, uint32_t> ids_;
  std::vector<const WebGpuPipeline*> byId_;
};

}  // namespace gpu_tracer
