// Gives each kernel its name in the trace, and publishes it when it first runs.
//
// Several compilations may have one mangled name, as when Triton specializes a function. No record says which
// of them ran. But the driver keeps a copy of the name for each different module, and so does CUPTI from
// version 13 on, so the addresses of those copies tell them apart.

#pragma once

#include <unordered_map>

#include "cuda/loaded_code.h"
#include "cuda/work.h"

namespace gpu_tracer::cuda {

// Owned by the PendingLaunches. One thread at a time.
class KernelNames {
 public:
  KernelNames(ProcessState& process, const Cupti& cupti, LoadedCode& code)
      : process_(process), cupti_(cupti), code_(code) {}

  // `nameInDriver` is the address that the kernel's launch gave. It is null for the node of a graph.
  NameId nameOf(const KernelRun& run, const void* nameInDriver);

 private:
  // One address of a name.
  struct Compilation {
    const void* nameInCupti;
    const void* nameInDriver;
    uint32_t registers;
    uint32_t staticSharedBytes;
    // Its hash is the same for equal code, in every run.
    LoadedCode::Code code;
  };
  struct KnownKernel {
    KernelId id;
    NameId name;
    uint32_t mostDynamicSharedBytes;
  };

  LoadedCode::Code codeOf(const KernelRun& run, const void* nameInDriver);

  ProcessState& process_;
  const Cupti& cupti_;
  LoadedCode& code_;
  std::unordered_map<const std::string*, std::vector<Compilation>> compilations_;
  // By the identity of the code and the block.
  std::unordered_map<uint64_t, KnownKernel> kernels_;
};

}  // namespace gpu_tracer::cuda
