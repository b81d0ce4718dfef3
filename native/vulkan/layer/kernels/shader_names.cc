#include "vulkan/layer/kernels/shader_names.h"

#include <algorithm>
#include <string>

#include "vulkan/layer/zones/webgpu_markers.h"

namespace gpu_tracer::layer {
namespace {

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

// Joins one member of each stage with slashes. It leaves out what is empty, or the same as the one before.
std::string join(const std::vector<ShaderStage>& stages, std::string ShaderStage::* member) {
  std::string joined;
  const std::string* last = nullptr;
  for (const ShaderStage& stage : stages) {
    const std::string& part = stage.*member;
    if (part.empty() || (last != nullptr && *last == part)) continue;
    joined += (joined.empty() ? "" : "/") + part;
    last = &part;
  }
  return joined;
}

}  // namespace

void ShaderNames::add(VkShaderModule module, const VkShaderModuleCreateInfo& info) {
  modules_.add(module, ShaderModule(info.pCode, info.codeSize, process_.keepsShaders()));
}

void ShaderNames::add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info,
                      const AddFacts& addFacts) {
  add(pipeline, namePipeline(nullptr, &info.stage, 1, VK_SHADER_STAGE_ALL, addFacts));
}

void ShaderNames::add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info,
                      const AddFacts& addFacts) {
  const auto* libraries = findInChain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  const uint32_t stages = hasStages(info, libraries) ? info.stageCount : 0;
  add(pipeline, namePipeline(libraries, info.pStages, stages, VK_SHADER_STAGE_ALL, addFacts));
}

void ShaderNames::add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoNV& info,
                      const AddFacts& addFacts) {
  add(pipeline,
      namePipeline(nullptr, info.pStages, info.stageCount, VK_SHADER_STAGE_RAYGEN_BIT_KHR, addFacts));
}

NameId ShaderNames::nameOf(const VkRayTracingPipelineCreateInfoKHR& info, const AddFacts& addFacts) {
  return namePipeline(info.pLibraryInfo, info.pStages, info.stageCount, VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                      addFacts);
}

void ShaderNames::add(VkShaderEXT shader, const VkShaderCreateInfoEXT& info, const AddFacts& addFacts) {
  // A shader's code may also be in the driver's own binary form.
  constexpr int32_t kSpirvCode = 1;
  const ShaderModule module(info.pCode, info.codeSize,
                            process_.keepsShaders() && info.codeType == kSpirvCode);
  const ShaderStage stage = describeStage(module, info.stage, info.pName, info.pSpecializationInfo);
  shaders_.add(shader, nameKernel({stage}, stage.identity, addFacts));
}

NameId ShaderNames::namePipeline(const VkPipelineLibraryCreateInfoKHR* libraries,
                                 const VkPipelineShaderStageCreateInfo* stages, uint32_t count,
                                 VkShaderStageFlags wanted, const AddFacts& addFacts) {
  std::vector<ShaderStage> named;
  uint64_t identity = 0;
  const auto include = [&identity](uint64_t part) { identity = hashBytes(&part, sizeof part, identity); };
  for (uint32_t i = 0; libraries != nullptr && i < libraries->libraryCount; i++) {
    const NameId name = nameOf(libraries->pLibraries[i]);
    if (name == Names::kOther) continue;
    named.emplace_back().name = names_.text(name);
    include(process_.kernels().identityOf(names_.kernelOf(name)));
  }
  for (uint32_t i = 0; i < count; i++) {
    ShaderStage stage = describe(stages[i]);
    include(stage.identity);
    if ((stages[i].stage & wanted) != 0) named.push_back(std::move(stage));
  }
  return named.empty() ? Names::kOther : nameKernel(named, identity, addFacts);
}

NameId ShaderNames::nameKernel(const std::vector<ShaderStage>& named, uint64_t identity,
                               const AddFacts& addFacts) {
  const KernelId kernel = process_.kernels().intern(identity, [&] {
    KernelFacts facts;
    for (const auto& [name, member] : {std::pair{"entryPoint", &ShaderStage::entryPoint},
                                       std::pair{"workgroupSize", &ShaderStage::workgroupSize}}) {
      if (std::string text = join(named, member); !text.empty())
        facts.texts.emplace_back(name, std::move(text));
    }
    // Of several stages, the last is usually the fragment shader, where most of the time goes.
    if (!named.back().code.empty()) facts.code.emplace_back("spirv", named.back().code);
    if (addFacts) addFacts(facts);
    return facts;
  });
  return names_.intern(join(named, &ShaderStage::name), kernel);
}

bool ShaderNames::isDawnsWithoutNames(VkShaderModule module) {
  const std::vector<EntryPoint>& entryPoints = modules_.find(module)->entryPoints;
  return std::any_of(entryPoints.begin(), entryPoints.end(), [](const EntryPoint& each) {
    return each.name == "dawn_entry_point" && each.functionName.empty();
  });
}

void ShaderNames::rename(VkObjectType type, uint64_t handle, std::string_view name) {
  if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
    if (ShaderModule* module = modules_.find(handle)) module->debugName = name;
    return;
  }
  const bool isPipeline = type == VK_OBJECT_TYPE_PIPELINE;
  if (!isPipeline && type != kObjectTypeShader) return;
  std::atomic<NameId>* known = (isPipeline ? pipelines_ : shaders_).find(handle);
  if (known == nullptr || (isPipeline && namedByWebGpu_.find(handle) != nullptr)) return;
  if (const std::optional<uint32_t> pipeline = WebGpuMarkers::pipelineIn(name); isPipeline && pipeline) {
    *known = asWebGpuPipeline(*known, *pipeline);
    namedByWebGpu_.add(handle, true);
  } else if (!isGenericName(name)) {
    *known = names_.intern(name, names_.kernelOf(*known));
  }
}

NameId ShaderNames::nameOf(const NameList& list) {
  if (list.only_ != Names::kOther) return list.only_;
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

NameId ShaderNames::asWebGpuPipeline(NameId bound, uint32_t pipeline) {
  const uint64_t key = uint64_t{pipeline} << 16 | bound;
  if (const NameId* known = webGpuNames_.find(key)) return *known;
  const WebGpuPipeline* given = process_.webGpuPipelines().find(pipeline);
  if (given == nullptr) return bound;

  KernelFacts facts;
  if (!given->entryPoint.empty()) facts.texts.emplace_back("entryPoint", given->entryPoint);
  if (!given->wgsl.empty()) facts.code.emplace_back("wgsl", given->wgsl);
  const KernelId kernel =
      process_.kernels().withWgsl(names_.kernelOf(bound), given->identity, std::move(facts));
  const NameId name = names_.intern(given->name, kernel);
  return webGpuNames_.add(key, name != Names::kOther ? name : bound);
}

ShaderStage ShaderNames::describe(const VkPipelineShaderStageCreateInfo& stage) {
  if (const ShaderModule* module = modules_.find(stage.module))
    return describeStage(*module, stage.stage, stage.pName, stage.pSpecializationInfo);
  // In place of a module, a stage may hold its code, or an identifier of it.
  ShaderModule module(nullptr, 0, false);
  if (const auto* code =
          findInChain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    module = ShaderModule(code->pCode, code->codeSize, process_.keepsShaders());
  } else if (const auto* identifier = findInChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
                 stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT)) {
    module.hash = hashBytes(identifier->pIdentifier, identifier->identifierSize);
  }
  const auto* name = findInChain<VkDebugUtilsObjectNameInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
  if (name != nullptr && name->pObjectName != nullptr) module.debugName = cleanDebugName(name->pObjectName);
  return describeStage(module, stage.stage, stage.pName, stage.pSpecializationInfo);
}

}  // namespace gpu_tracer::layer
