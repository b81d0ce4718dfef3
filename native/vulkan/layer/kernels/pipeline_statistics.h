#pragma once

#include "trace/kernels.h"
#include "vulkan/device.h"

namespace gpu_tracer::layer {

// Asks the driver what it knows of a compiled pipeline, such as how many registers it uses, through
// VK_KHR_pipeline_executable_properties. Drivers name their statistics differently, so the names are passed
// on.
//
// Owned by the LayerDevice. Any thread, after enable().
class PipelineStatistics {
 public:
  // Call it if the device was created with the extension and its feature.
  void enable(const Device& device);

  // The flag to add to a pipeline's own, or 0 if it is not safe to ask for statistics of such a pipeline.
  VkPipelineCreateFlags captureFlag(VkPipelineCreateFlags flags, const void* chain) const;
  // For a pipeline that was created with that flag.
  void addTo(KernelFacts& facts, VkPipeline pipeline) const;

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  PFN_vkGetPipelineExecutablePropertiesKHR getExecutables_ = nullptr;
  PFN_vkGetPipelineExecutableStatisticsKHR getStatistics_ = nullptr;
  bool hasBadHighBits_ = false;
};

}  // namespace gpu_tracer::layer
