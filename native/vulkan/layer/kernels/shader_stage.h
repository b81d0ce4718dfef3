#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vulkan/device_table.h"
#include "vulkan/layer/kernels/spirv.h"

namespace gpu_tracer::layer {

// What the layer keeps of a shader's code.
struct ShaderModule {
  // The code itself is copied only with `keepCode`.
  ShaderModule(const void* spirv, size_t size, bool keepCode);

  std::vector<EntryPoint> entryPoints;
  uint64_t hash;
  std::string debugName;
  std::string code;
};

// One stage of a pipeline, or a shader object.
struct ShaderStage {
  // Its entry function's name, else its module's debug name, else a hash of its code and specialization.
  std::string name;
  // Empty if the entry function has no name that tells it from others.
  std::string entryPoint;
  // A hash of its code, its entry function and its specialization.
  uint64_t identity = 0;
  // As in "64,1,1". Empty if it has none, or if that is unknown.
  std::string workgroupSize;
  std::string code;
};

ShaderStage describeStage(const ShaderModule& module, VkShaderStageFlagBits stage, const char* entryPoint,
                          const VkSpecializationInfo* specialization);

// Whether compilers give this name to every shader, so that it tells none apart.
bool isGenericName(std::string_view name);
// Returns an object's debug name without the prefix that Dawn adds to the program's label. It may be empty.
std::string_view cleanDebugName(std::string_view name);

}  // namespace gpu_tracer::layer
