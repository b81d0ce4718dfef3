#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

enum class GraphKind : uint8_t {
  // Each launch has records, and they are all of its work.
  kPlain,
  // It has no kernel, copy or fill, or those can be switched off.
  kMayBeEmpty,
  kConditional,
  // It was instantiated while nothing was traced.
  kUnknown,
};

// What the tracer knows of the program's executable graphs.
//
// Owned by the Profiler. Any thread.
class Graphs {
 public:
  explicit Graphs(const Cupti& cupti) : cupti_(cupti) {}

  // CUPTI's id, which is never used again; 0 if it gives none.
  uint32_t idOf(Handle executable) const;
  GraphKind kindOf(uint32_t id);

  // This asks the driver for the nodes of `graph`.
  void noteInstantiated(Handle executable, Handle graph);
  void noteSwitchedNode(Handle executable);
  void noteConditional(uint32_t id);
  // Calls go unseen from now on.
  void noteGap();

 private:
  const Cupti& cupti_;
  std::mutex mutex_;
  // Those that are not plain. Some programs instantiate plain ones without end.
  std::unordered_map<uint32_t, GraphKind> special_;
  // All from this id on have been seen. It has no value from the start of a gap until the next one is made.
  std::optional<uint32_t> firstSeen_{0};
};

}  // namespace gpu_tracer::cuda
