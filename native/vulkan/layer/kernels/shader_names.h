#pragma once

#include <atomic>
#include <functional>
#include <string_view>
#include <vector>

#include "session/process_state.h"
#include "util/handle_map.h"
#include "vulkan/layer/kernels/name_list.h"
#include "vulkan/layer/kernels/shader_stage.h"
#include "vulkan/layer/newer_vulkan.h"

namespace gpu_tracer::layer {

// Gives each of one device's pipelines and shader objects a kernel and a name. The name is the first of these
// that exists: the debug name, the entry function's name, the module's debug name, a hash of the code and
// specialization. JavaScript names a WebGPU pipeline instead, and says which WGSL its kernel has.
//
// Owned by the LayerDevice. Any thread. It copies what it keeps, because a module may be destroyed at once.
class ShaderNames {
 public:
  // Adds what was learnt by creating a pipeline, such as its compile time. It is called only for a new
  // kernel, and may be empty.
  using AddFacts = std::function<void(KernelFacts&)>;

  explicit ShaderNames(ProcessState& process) : process_(process), names_(process.names()) {}

  const Names& names() const { return names_; }
  // lib/model/launch.ts has the same text.
  NameId ofIndirectCheck() { return names_.internLabel("(Dawn's check of an indirect dispatch)"); }

  void add(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add(VkPipeline pipeline, const VkComputePipelineCreateInfo& info, const AddFacts& addFacts);
  void add(VkPipeline pipeline, const VkGraphicsPipelineCreateInfo& info, const AddFacts& addFacts);
  void add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoKHR& info, const AddFacts& addFacts) {
    add(pipeline, nameOf(info, addFacts));
  }
  void add(VkPipeline pipeline, const VkRayTracingPipelineCreateInfoNV& info, const AddFacts& addFacts);
  void add(VkPipeline pipeline, NameId name) { pipelines_.add(pipeline, name); }
  void add(VkShaderEXT shader, const VkShaderCreateInfoEXT& info, const AddFacts& addFacts);
  void remove(VkShaderModule module) { modules_.remove(module); }
  void remove(VkPipeline pipeline) {
    pipelines_.remove(pipeline);
    namedByWebGpu_.remove(pipeline);
  }
  void remove(VkShaderEXT shader) { shaders_.remove(shader); }
  bool isDawnsWithoutNames(VkShaderModule module);
  void rename(VkObjectType type, uint64_t handle, std::string_view name);

  NameId nameOf(VkPipeline pipeline) { return nameOf(pipelines_.find(pipeline)); }
  NameId nameOf(VkShaderEXT shader) { return nameOf(shaders_.find(shader)); }
  // A ray-tracing pipeline is named after its ray-generation shaders.
  NameId nameOf(const VkRayTracingPipelineCreateInfoKHR& info, const AddFacts& addFacts);
  // As in "blur + sharpen". The list must not be empty.
  NameId nameOf(const NameList& list);
  // The name of a bound pipeline's work, if that belongs to this one of the WebGpuPipelines.
  NameId asWebGpuPipeline(NameId bound, uint32_t pipeline);

 private:
  static NameId nameOf(const std::atomic<NameId>* name) {
    return name != nullptr ? name->load(std::memory_order_relaxed) : Names::kOther;
  }
  ShaderStage describe(const VkPipelineShaderStageCreateInfo& stage);
  // As in "vertex/fragment": the names of the libraries, then of those stages that are among `wanted`.
  // Names::kOther if there are none.
  NameId namePipeline(const VkPipelineLibraryCreateInfoKHR* libraries,
                      const VkPipelineShaderStageCreateInfo* stages, uint32_t count,
                      VkShaderStageFlags wanted, const AddFacts& addFacts);
  // `named` are the stages that give the name, and `identity` covers all.
  NameId nameKernel(const std::vector<ShaderStage>& named, uint64_t identity, const AddFacts& addFacts);

  ProcessState& process_;
  Names& names_;
  HandleMap<ShaderModule> modules_;
  HandleMap<std::atomic<NameId>> pipelines_;
  HandleMap<std::atomic<NameId>> shaders_;
  HandleMap<NameId> lists_;
  HandleMap<NameId> webGpuNames_;
  // These take no more debug names. Dawn gives one at once when a label changes, although work may be waiting
  // that was encoded under the old label.
  HandleMap<bool> namedByWebGpu_;
};

}  // namespace gpu_tracer::layer
