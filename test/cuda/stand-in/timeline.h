// A GPU's counters see the work of every process. So the stand-in driver appends a line for each kernel to
// the file that CUDA_STAND_IN_TIMELINE names, and the stand-in for CUPTI reads it in the process that
// samples.

#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <string>
#include <vector>

#include "tool.h"

namespace stand_in {

struct KernelRun {
  uint64_t startNs = 0;
  uint64_t endNs = 0;
  std::string name;
};

inline const char* timelinePath() {
  const char* const path = std::getenv("CUDA_STAND_IN_TIMELINE");
  return path != nullptr ? path : "";
}

inline int openTimeline() { return open(timelinePath(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600); }

inline void addToTimeline(const Work& work) {
  static const int file = openTimeline();
  if (file < 0 || work.function == nullptr) return;
  const std::string line =
      std::to_string(work.startNs) + " " + std::to_string(work.endNs) + " " + work.function->name + "\n";
  if (write(file, line.data(), line.size()) < 0) std::abort();
}

// Adds the runs from `offset` on, and moves that past them.
inline void readTimeline(size_t& offset, std::vector<KernelRun>& runs) {
  std::ifstream file(timelinePath());
  file.seekg(static_cast<std::streamoff>(offset));
  for (KernelRun run; file >> run.startNs >> run.endNs >> run.name && file.get() == '\n';) {
    runs.push_back(run);
    offset = static_cast<size_t>(file.tellg());
  }
}

}  // namespace stand_in
