// Follows the program's NVTX ranges. NVTX loads the core library by itself, because of NVTX_INJECTION64_PATH,
// so this needs no CUPTI. A range costs no record until work is launched in it.

#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace gpu_tracer::cuda {

// Shared by the threads that it covers and by the launches made in it.
struct Range {
  Range(std::string name, const void* pushedIn);

  const std::string text;
  // A pop ends the innermost range of its domain.
  const void* const domain;
  // A range that began later has a higher one. It is never 0.
  const uint64_t number;
  std::atomic<bool> ended{false};
  // How many launches inside it have not been published.
  std::atomic<uint64_t> launches{0};
};

// Outermost first. It never changes, so the launches between two changes share one. It may be null.
using Ranges = std::shared_ptr<const std::vector<std::shared_ptr<Range>>>;

// The open ranges around the calling thread. A pushed range covers its own thread, and a started one the
// whole process. Those that other threads started come first, so a thread's work is named after a range of
// its own.
Ranges openRanges();

// A warning, once more ranges have been open than are kept; null before that, and after it has been taken.
const char* takeRangeWarning();

// Puts the tracer's functions into the tables of one library's copy of NVTX.
bool injectIntoNvtx(const void* (*getExportTable)(uint32_t id));

}  // namespace gpu_tracer::cuda
