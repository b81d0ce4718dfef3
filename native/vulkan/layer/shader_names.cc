#include "vulkan/layer/shader_names.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace gpu_tracer::layer {
namespace {

bool startsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

// Compilers give these to every shader, so they tell no two apart.
bool isGeneric(std::string_view name) {
  return name.empty() || name == "main" || name == "dawn_entry_point" || startsWith(name, "tint_symbol");
}

bool runsAs(const EntryPoint& entryPoint, VkShaderStageFlagBits stage) {
  // The first six execution models are in the order of the stages' bits.
  return entryPoint.model < 6 ? (1U << entryPoint.model) == stage : stage > VK_SHADER_STAGE_COMPUTE_BIT;
}

// Whether pStages is valid. A pipeline library that holds no shaders may have garbage there.
bool hasStages(const VkGraphicsPipelineCreateInfo& info, const VkPipelineLibraryCreateInfoKHR* libraries) {
  const auto* parts = findInChain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  if (parts != nullptr) {
    return (parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                            VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)) != 0;
  }
  return (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0 &&
         (libraries == nullptr || libraries->libraryCount == 0);
}

}  // namespace

// Dawn's names are like "DawnDbg=1;Dawn_ShaderModule_label", where the program may have given no label.
std::string_view cleanDebugName(std::string_view name) {
  if (startsWith(name, "DawnDbg=")) name.remove_prefix(std::min(name.find(';'), name.size() - 1) + 1);
  if (!startsWith(name, "Dawn_")) return name;
  const size_t label = name.find('_', std::strlen("Dawn_"));
  return label != std::string_view::npos ? name.substr(label + 1) : std::string_view();
}

void NameList::add(const NameList& other) {
  for (size_t i = 0; i < std::min<size_t>(other.count_, kShown); i++) add(other.names_[i]);
  count_ = std::max(count_, other.count_);
}

void NameList::addOther(NameId name) {
  if (count_ > kShown || std::count(names_.begin(), names_.begin() + count_, name) > 0) return;
  if (count_ < kShown) names_[count_] = name;
  count_++;
}

void ShaderNames::add(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
  modules_.add(module, Module(info.pCode, info.codeSize));
}

void ShaderNames::add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info) {
  pipelines_.add(pipeline, names_.intern(stageName(info.stage)));
}

void ShaderNames::add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info) {
  const auto* libraries = findInChain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  const uint32_t stages = hasStages(info, libraries) ? info.stageCount : 0;
  add(pipeline, joinStages(libraries, info.pStages, stages, VK_SHADER_STAGE_ALL));
}

void ShaderNames::add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoNV& info) {
  add(pipeline, joinStages(nullptr, info.pStages, info.stageCount, VK_SHADER_STAGE_RAYGEN_BIT_KHR));
}

NameId ShaderNames::nameOf(const VkRayTracingPipelineCreateInfoKHR& info) {
  return joinStages(info.pLibraryInfo, info.pStages, info.stageCount, VK_SHADER_STAGE_RAYGEN_BIT_KHR);
}

NameId ShaderNames::joinStages(const VkPipelineLibraryCreateInfoKHR* libraries,
                               const VkPipelineShaderStageCreateInfo* stages, uint32_t count,
                               VkShaderStageFlags wanted) {
  std::vector<std::string> parts;
  for (uint32_t i = 0; libraries != nullptr && i < libraries->libraryCount; i++) {
    const NameId name = nameOf(libraries->pLibraries[i]);
    if (name != Names::kOther) parts.push_back(names_.text(name));
  }
  for (uint32_t i = 0; i < count; i++) {
    if ((stages[i].stage & wanted) != 0) parts.push_back(stageName(stages[i]));
  }
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  std::string name;
  for (const std::string& part : parts) name += (name.empty() ? "" : "/") + part;
  return name.empty() ? Names::kOther : names_.intern(name);
}

void ShaderNames::add(VkShaderEXT shader, const VkShaderCreateInfoEXT& info) {
  const Module module(info.pCode, info.codeSize);
  shaders_.add(shader, names_.intern(stageName(module, info.stage, info.pName, info.pSpecializationInfo)));
}

bool ShaderNames::isDawnsWithoutNames(VkShaderModule module) {
  const std::vector<EntryPoint>& entryPoints = modules_.find(module)->entryPoints;
  return std::any_of(entryPoints.begin(), entryPoints.end(), [](const EntryPoint& each) {
    return each.name == "dawn_entry_point" && each.functionName.empty();
  });
}

void ShaderNames::rename(VkObjectType type, uint64_t handle, std::string_view name) {
  if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
    if (Module* module = modules_.find(handle)) module->debugName = name;
  } else if (type == VK_OBJECT_TYPE_PIPELINE || type == kObjectTypeShader) {
    std::atomic<NameId>* known = (type == VK_OBJECT_TYPE_PIPELINE ? pipelines_ : shaders_).find(handle);
    if (known != nullptr && !isGeneric(name)) *known = names_.intern(name);
  }
}

NameId ShaderNames::nameOf(const NameList& list) {
  if (list.count_ == 1) return list.names_[0];
  uint64_t key = list.count_;
  for (const NameId name : list.names_) key = key << 16 | name;
  if (const NameId* known = lists_.find(key)) return *known;

  std::string text = names_.text(list.names_[0]);
  for (size_t i = 1; i < list.count_; i++) {
    text += " + " + (i < NameList::kShown ? names_.text(list.names_[i]) : "more");
  }
  const NameId name = names_.internLabel(text);
  // The limit on names bounds this table too.
  return name == Names::kOther ? name : lists_.add(key, name);
}

std::string ShaderNames::stageName(const Module& module, VkShaderStageFlagBits stage, const char* entryPoint,
                                   const VkSpecializationInfo* specialization) {
  const std::string_view asked = entryPoint != nullptr ? entryPoint : "";
  for (const EntryPoint& each : module.entryPoints) {
    if (each.name == asked && runsAs(each, stage) && !isGeneric(each.functionName)) return each.functionName;
  }
  if (!isGeneric(asked)) return std::string(asked);
  if (!isGeneric(module.debugName)) return module.debugName;

  uint64_t hash = module.hash;
  for (uint32_t i = 0; specialization != nullptr && i < specialization->mapEntryCount; i++) {
    const VkSpecializationMapEntry& constant = specialization->pMapEntries[i];
    const auto* value = static_cast<const uint8_t*>(specialization->pData) + constant.offset;
    hash = hashBytes(value, constant.size, hash + constant.constantID);
  }
  std::array<char, 20> name{};
  static_cast<void>(
      std::snprintf(name.data(), name.size(), "shader_%08x", static_cast<uint32_t>(hash >> 32)));
  return name.data();
}

std::string ShaderNames::stageName(const VkPipelineShaderStageCreateInfo& stage) {
  if (const Module* module = modules_.find(stage.module)) {
    return stageName(*module, stage.stage, stage.pName, stage.pSpecializationInfo);
  }
  // In place of a module, a stage may hold its code, or an identifier of it.
  Module module(nullptr, 0);
  if (const auto* code =
          findInChain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    module = Module(code->pCode, code->codeSize);
  } else if (const auto* identifier = findInChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
                 stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT)) {
    module.hash = hashBytes(identifier->pIdentifier, identifier->identifierSize);
  }
  const auto* name = findInChain<VkDebugUtilsObjectNameInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
  if (name != nullptr && name->pObjectName != nullptr) module.debugName = cleanDebugName(name->pObjectName);
  return stageName(module, stage.stage, stage.pName, stage.pSpecializationInfo);
}

}  // namespace gpu_tracer::layer
