#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gpu_tracer::cuda {

struct CubinFunction {
  // Mangled. It points into the cubin.
  std::string_view name;
  uint64_t codeHash;
  // For each thread; 0 if the cubin does not say.
  uint32_t registers;
  // It, or a function that it calls, can launch a kernel, a copy or a graph from the GPU.
  bool launchesWork;
};

// The functions in a cubin, which is the ELF file that holds a module's machine code. It leaves out whatever
// it cannot read.
std::vector<CubinFunction> readFunctions(std::string_view cubin);

}  // namespace gpu_tracer::cuda
