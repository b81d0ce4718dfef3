#pragma once

#include <algorithm>
#include <array>

#include "trace/names.h"

namespace gpu_tracer::layer {

// The first few different names of the work in a render pass, or between two barriers. Kernels with the same
// text count as one name.
class NameList {
 public:
  static constexpr size_t kShown = 3;

  void add(NameId name, const Names& names) {
    if (count_ > 0 && name == only_) return;
    only_ = count_ == 0 ? name : Names::kOther;
    addText(names.firstWithText(name));
  }
  void add(const NameList& other) {
    if (other.empty()) return;
    only_ = empty() || only_ == other.only_ ? other.only_ : Names::kOther;
    for (size_t i = 0; i < std::min<size_t>(other.count_, kShown); i++) addText(other.names_[i]);
    count_ = std::max(count_, other.count_);
  }
  void clear() { *this = {}; }
  bool empty() const { return count_ == 0; }

 private:
  friend class ShaderNames;

  void addText(NameId name) {
    if (count_ > kShown || std::count(names_.begin(), names_.begin() + count_, name) > 0) return;
    if (count_ < kShown) names_[count_] = name;
    count_++;
  }

  std::array<NameId, kShown> names_{};
  // One past kShown if there were more.
  uint16_t count_ = 0;
  // If all the work had the very same name, and so the same kernel, that name.
  NameId only_ = Names::kOther;
};

}  // namespace gpu_tracer::layer
