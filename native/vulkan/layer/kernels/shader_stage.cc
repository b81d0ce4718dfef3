#include "vulkan/layer/kernels/shader_stage.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

namespace gpu_tracer::layer {
namespace {

constexpr std::string_view kHashPrefix = "shader_";

bool startsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

bool runsAs(const EntryPoint& entryPoint, VkShaderStageFlagBits stage) {
  // The first six execution models are in the order of the stages' bits.
  return entryPoint.model < 6 ? (1U << entryPoint.model) == stage : stage > VK_SHADER_STAGE_COMPUTE_BIT;
}

uint32_t specialize(const Constant& constant, const VkSpecializationInfo* specialization) {
  uint32_t value = constant.value;
  for (uint32_t i = 0; specialization != nullptr && i < specialization->mapEntryCount; i++) {
    const VkSpecializationMapEntry& entry = specialization->pMapEntries[i];
    if (constant.specializationId == entry.constantID && entry.size == sizeof value)
      std::memcpy(&value, static_cast<const uint8_t*>(specialization->pData) + entry.offset, sizeof value);
  }
  return value;
}

std::string hashName(uint64_t hash) {
  std::array<char, 9> digits{};
  static_cast<void>(std::snprintf(digits.data(), digits.size(), "%08x", static_cast<uint32_t>(hash >> 32)));
  return std::string(kHashPrefix) + digits.data();
}

}  // namespace

ShaderModule::ShaderModule(const void* spirv, size_t size, bool keepCode)
    : entryPoints(readEntryPoints(spirv, size)), hash(hashBytes(spirv, size)) {
  if (keepCode) code.assign(static_cast<const char*>(spirv), size);
}

ShaderStage describeStage(const ShaderModule& module, VkShaderStageFlagBits stage, const char* entryPoint,
                          const VkSpecializationInfo* specialization) {
  ShaderStage result;
  const std::string_view asked = entryPoint != nullptr ? entryPoint : "";
  if (!isGenericName(asked)) result.entryPoint = asked;
  for (const EntryPoint& each : module.entryPoints) {
    if (each.name != asked || !runsAs(each, stage)) continue;
    if (!isGenericName(each.functionName)) result.entryPoint = each.functionName;
    if (!each.workgroupSize) break;
    for (const Constant& size : *each.workgroupSize)
      result.workgroupSize +=
          (result.workgroupSize.empty() ? "" : ",") + std::to_string(specialize(size, specialization));
    break;
  }

  uint64_t hash = module.hash;
  for (uint32_t i = 0; specialization != nullptr && i < specialization->mapEntryCount; i++) {
    const VkSpecializationMapEntry& constant = specialization->pMapEntries[i];
    const auto* value = static_cast<const uint8_t*>(specialization->pData) + constant.offset;
    hash = hashBytes(value, constant.size, hash + constant.constantID);
  }
  result.identity = hashBytes(asked.data(), asked.size(), hash + stage);
  result.name = result.entryPoint;
  if (result.name.empty()) result.name = isGenericName(module.debugName) ? hashName(hash) : module.debugName;
  result.code = module.code;
  return result;
}

bool isGenericName(std::string_view name) {
  return name.empty() || name == "main" || name == "_start" || startsWith(name, "dawn_entry_point") ||
         startsWith(name, "tint_symbol");
}

// Dawn's names are like "DawnDbg=1;Dawn_ShaderModule_label", where the program may have given no label.
std::string_view cleanDebugName(std::string_view name) {
  if (startsWith(name, "DawnDbg=")) name.remove_prefix(std::min(name.find(';'), name.size() - 1) + 1);
  if (!startsWith(name, "Dawn_")) return name;
  const size_t label = name.find('_', std::strlen("Dawn_"));
  return label != std::string_view::npos ? name.substr(label + 1) : std::string_view();
}

}  // namespace gpu_tracer::layer
