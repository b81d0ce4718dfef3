#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gpu_tracer::cuda {

// What the modules that the program has loaded say of its kernels, by their mangled names. It knows nothing
// of those that were loaded while nothing was traced.
//
// Owned by the Profiler. Any thread.
class LoadedCode {
 public:
  void addModule(std::string_view cubin);

  // Whether the kernel can launch work from the GPU, and whether any can.
  bool launchesWork(std::string_view name);
  bool anyLaunchesWork() const { return anyLaunchesWork_; }

  bool knows(std::string_view name);
  // How many different machine codes of that name fit the registers in a record.
  uint32_t countCodes(std::string_view name, uint32_t recordedRegisters);

  struct Code {
    uint64_t hash;
    // CUPTI's records have no fewer than 16.
    uint32_t registers;
  };
  // Gives each different machine code of that name once: the first to be loaded of those that fit the
  // registers in a record.
  std::optional<Code> takeCode(std::string_view name, uint32_t recordedRegisters);

 private:
  struct Compilations {
    // The first `taken` have been taken.
    std::vector<Code> codes;
    size_t taken = 0;
    bool launchesWork = false;
  };

  // Call it with `mutex_` held. It may give null.
  Compilations* find(std::string_view name);

  std::atomic<bool> anyLaunchesWork_{false};
  std::mutex mutex_;
  // By the hash of the name, which for a large library takes far less memory.
  std::unordered_map<uint64_t, Compilations> byName_;
};

}  // namespace gpu_tracer::cuda
