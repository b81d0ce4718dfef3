#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include "vulkan/device_table.h"

namespace gpu_tracer::layer {

// Whether a command goes into a command buffer, is newer than the table, and may be work.
bool mayBeUnknownWork(std::string_view name);

// Hooks for the commands that are newer than the table. They cannot be timed, since nothing is known of where
// they allow a timestamp. But a hook tells when one is recorded, so that its time is kept out of its
// neighbours', and a program that only looks one up pays nothing.
//
// Owned by the layer's device. Any thread.
class UnknownCommands {
 public:
  static constexpr size_t kMaxCommands = 128;

  // The hook that passes this command on to `next`. Null if the process has more than kMaxCommands, or this
  // file was compiled without optimization.
  PFN_vkVoidFunction hook(std::string_view name, PFN_vkVoidFunction next);

  // For the hooks. A slot stands for the same command on every device.
  PFN_vkVoidFunction next(size_t slot) const { return next_[slot].load(std::memory_order_relaxed); }
  bool isFirstUse(size_t slot) { return !used_[slot].exchange(true, std::memory_order_relaxed); }

 private:
  std::array<std::atomic<PFN_vkVoidFunction>, kMaxCommands> next_{};
  std::array<std::atomic<bool>, kMaxCommands> used_{};
};

}  // namespace gpu_tracer::layer
