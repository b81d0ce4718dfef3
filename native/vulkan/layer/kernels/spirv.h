#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpu_tracer::layer {

// A number in a module, which a pipeline may replace if it is a specialization constant.
struct Constant {
  uint32_t value = 0;
  std::optional<uint32_t> specializationId;
};

struct EntryPoint {
  // The name by which a pipeline selects it.
  std::string name;
  // What the source called the function, if the module says.
  std::string functionName;
  // SPIR-V's execution model. One name may stand for a function in each.
  uint32_t model;
  // Empty if it has none, or if the module computes it.
  std::optional<std::array<Constant, 3>> workgroupSize;
};

// Reads a module's entry points, at most 256. It never reads past `size` bytes, whatever they hold.
std::vector<EntryPoint> readEntryPoints(const void* code, size_t size);

// The hash of given bytes must stay the same on every platform and in every release, because names are made
// from it.
uint64_t hashBytes(const void* data, size_t size, uint64_t seed = 0);

}  // namespace gpu_tracer::layer
