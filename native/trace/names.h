#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "trace/kernels.h"
#include "trace/label_cache.h"
#include "trace/record_bus.h"
#include "util/shared_mutex.h"

namespace gpu_tracer {

struct SourceLocation {
  std::string_view file;
  uint32_t line = 0;
  std::string_view function;
};

// The zone names of a process. Each is published once, and records refer to it by number from then on.
//
// Owned by the ProcessState. Any thread. It copies every string.
class Names {
 public:
  // The name "(other names)", which every new name gets once there are too many. It also stands for no name.
  static constexpr NameId kOther = 0;
  static constexpr NameId kSubmit = 1;
  // A longer name is cut.
  static constexpr size_t kMaxNameBytes = 1024;

  explicit Names(RecordBus& bus);

  // For names that the program may make up without end, such as labels. They have a lower limit than
  // intern(), so that there is always room for the names of kernels.
  NameId internLabel(std::string_view text, const SourceLocation& source = {});
  // Kernels that have the same text get different ids.
  NameId intern(std::string_view text, KernelId kernel = 0);

  bool has(uint64_t name) const { return name < count_; }
  std::string text(NameId name);
  KernelId kernelOf(NameId name);
  // The same number for all the names of kernels that have the same text. It takes no lock.
  NameId firstWithText(NameId name) const {
    const NameId first = firstWithText_[name].load(std::memory_order_relaxed);
    return first != kOther ? first : name;
  }

 private:
  static constexpr size_t kMaxLabels = 49152;

  NameId find(std::string_view text, const SourceLocation& source, KernelId kernel, size_t limit);

  RecordBus& bus_;
  LabelCache labels_;
  SharedMutex mutex_;
  // Indexed by id. A key is the name's text, followed by a zero byte and its source location or kernel if it
  // has one.
  std::deque<std::string> keys_;
  std::unordered_map<std::string_view, NameId> ids_;
  std::vector<KernelId> kernels_;
  std::unordered_map<std::string_view, NameId> kernelsByText_;
  // It is set only for the names of kernels.
  std::array<std::atomic<NameId>, kMaxNames> firstWithText_{};
  std::atomic<size_t> count_{0};
  bool warned_ = false;
};

}  // namespace gpu_tracer
