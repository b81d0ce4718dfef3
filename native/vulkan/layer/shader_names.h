#pragma once

#include <array>
#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "trace/names.h"
#include "util/handle_map.h"
#include "vulkan/layer/newer_vulkan.h"
#include "vulkan/layer/spirv.h"

namespace gpu_tracer::layer {

// Returns an object's debug name without the prefix that Dawn adds to the program's label. It may be empty.
std::string_view cleanDebugName(std::string_view name);

// The first few different names of the work in a render pass, or between two barriers.
class NameList {
 public:
  void add(NameId name) {
    if (count_ == 0 || names_[0] != name) addOther(name);
  }
  void add(const NameList& other);
  void clear() { *this = {}; }
  bool empty() const { return count_ == 0; }

 private:
  friend class ShaderNames;
  static constexpr size_t kShown = 3;

  void addOther(NameId name);

  std::array<NameId, kShown> names_{};
  // One past kShown if there were more.
  uint16_t count_ = 0;
};

// Names one device's pipelines and shader objects. The name is the first of these that exists: the debug
// name, the entry function's name, the module's debug name, a hash of the code and specialization.
//
// Owned by the LayerDevice. Any thread. It copies what it keeps, because a module may be destroyed at once.
class ShaderNames {
 public:
  explicit ShaderNames(Names& names) : names_(names) {}

  void add(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info);
  void add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info);
  void add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoKHR& info) {
    add(pipeline, nameOf(info));
  }
  void add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoNV& info);
  void add(VkPipeline pipeline, NameId name) { pipelines_.add(pipeline, name); }
  void add(VkShaderEXT shader, const VkShaderCreateInfoEXT& info);
  void remove(VkShaderModule module) { modules_.remove(module); }
  void remove(VkPipeline pipeline) { pipelines_.remove(pipeline); }
  void remove(VkShaderEXT shader) { shaders_.remove(shader); }
  bool isDawnsWithoutNames(VkShaderModule module);
  void rename(VkObjectType type, uint64_t handle, std::string_view name);

  NameId nameOf(VkPipeline pipeline) { return nameOf(pipelines_.find(pipeline)); }
  NameId nameOf(VkShaderEXT shader) { return nameOf(shaders_.find(shader)); }
  // A ray-tracing pipeline is named after its ray-generation shaders.
  NameId nameOf(const VkRayTracingPipelineCreateInfoKHR& info);
  // As in "blur + sharpen". The list must not be empty.
  NameId nameOf(const NameList& list);

 private:
  struct Module {
    Module(const void* code, size_t size)
        : entryPoints(readEntryPoints(code, size)), hash(hashBytes(code, size)) {}

    std::vector<EntryPoint> entryPoints;
    uint64_t hash;
    std::string debugName;
  };

  static NameId nameOf(const std::atomic<NameId>* name) {
    return name != nullptr ? name->load(std::memory_order_relaxed) : Names::kOther;
  }
  static std::string stageName(const Module& module, VkShaderStageFlagBits stage, const char* entryPoint,
                               const VkSpecializationInfo* specialization);
  std::string stageName(const VkPipelineShaderStageCreateInfo& stage);
  // As in "vertex/fragment": the names of the libraries, then of those stages that are among `wanted`.
  // Names::kOther if there are none.
  NameId joinStages(const VkPipelineLibraryCreateInfoKHR* libraries,
                    const VkPipelineShaderStageCreateInfo* stages, uint32_t count, VkShaderStageFlags wanted);

  Names& names_;
  HandleMap<Module> modules_;
  HandleMap<std::atomic<NameId>> pipelines_;
  HandleMap<std::atomic<NameId>> shaders_;
  HandleMap<NameId> lists_;
};

}  // namespace gpu_tracer::layer
