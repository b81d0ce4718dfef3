// Follows the program's NVTX ranges. NVTX loads the core library by itself, because of NVTX_INJECTION64_PATH,
// so this needs no CUPTI. A range costs no record until work is launched in it.

#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace gpu_tracer::cuda {

// Shared by its thread and by the launches made in it.
struct Range {
  Range(std::string name, const void* pushedIn) : text(std::move(name)), domain(pushedIn) {}

  const std::string text;
  // A pop ends the innermost range of its domain.
  const void* const domain;
  std::atomic<bool> ended{false};
  // How many launches inside it have not been published.
  std::atomic<uint64_t> launches{0};
};

// Outermost first. It never changes, so the launches between two changes share one. It may be null.
using Ranges = std::shared_ptr<const std::vector<std::shared_ptr<Range>>>;

// The ranges that the calling thread has begun, and that have not ended.
Ranges openRanges();

// Puts the tracer's functions into the tables of one library's copy of NVTX.
bool injectIntoNvtx(const void* (*getExportTable)(uint32_t id));

}  // namespace gpu_tracer::cuda
