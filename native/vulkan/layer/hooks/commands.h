// The device commands whose arguments the layer reads, each with the function template that hooks it.
// command_table.h has the commands that are only timed. All others go straight to the next layer.

#pragma once

#include <string_view>

#include "vulkan/layer/hooks/command_table.h"
#include "vulkan/layer/newer_vulkan.h"

// clang-format off
#define GPU_TRACER_RECORDING_COMMANDS(X) \
  X(BeginCommandBuffer, begin) X(EndCommandBuffer, end) X(ResetCommandBuffer, reset) \
  X(CmdExecuteCommands, execute) \
  X(CmdBindPipeline, bindPipeline) X(CmdBindPipelineShaderGroupNV, bindPipeline) X(CmdBindShadersEXT, bindShaders) \
  X(CmdBeginDebugUtilsLabelEXT, beginLabel) X(CmdEndDebugUtilsLabelEXT, endLabel) \
  X(CmdInsertDebugUtilsLabelEXT, insertLabel) \
  X(CmdEndQuery, endQuery) X(CmdEndQueryIndexedEXT, endQuery) \
  X(CmdBeginRenderPass, beginPass) X(CmdBeginRenderPass2, beginPass) X(CmdBeginRenderPass2KHR, beginPass) \
  X(CmdNextSubpass, nextSubpass) X(CmdNextSubpass2, nextSubpass) X(CmdNextSubpass2KHR, nextSubpass) \
  X(CmdEndRenderPass, endPass) X(CmdEndRenderPass2, endPass) X(CmdEndRenderPass2KHR, endPass) \
  X(CmdBeginRendering, beginRendering) X(CmdBeginRenderingKHR, beginRendering) \
  X(CmdEndRendering, endPass) X(CmdEndRenderingKHR, endPass) \
  X(CmdEndRendering2EXT, endPass) X(CmdEndRendering2KHR, endPass) \
  X(CmdBeginPerTileExecutionQCOM, beginPerTile) X(CmdEndPerTileExecutionQCOM, endPerTile)

#define GPU_TRACER_OBJECT_COMMANDS(X) \
  X(CreateCommandPool, createPool) X(ResetCommandPool, resetPool) X(DestroyCommandPool, destroyObject) \
  X(AllocateCommandBuffers, allocateBuffers) X(FreeCommandBuffers, freeBuffers) \
  X(CreateRenderPass, createPass) X(CreateRenderPass2, createPass) X(CreateRenderPass2KHR, createPass) \
  X(DestroyRenderPass, destroyObject) \
  X(CreateShaderModule, createModule) X(DestroyShaderModule, destroyObject) \
  X(CreateComputePipelines, createPipelines) X(CreateGraphicsPipelines, createPipelines) \
  X(CreateRayTracingPipelinesNV, createPipelines) X(CreateRayTracingPipelinesKHR, createDeferredPipelines) \
  X(DeferredOperationJoinKHR, askDeferred) X(GetDeferredOperationResultKHR, askDeferred) \
  X(DestroyDeferredOperationKHR, destroyObject) \
  X(DestroyPipeline, destroyObject) X(CreateShadersEXT, createShaders) X(DestroyShaderEXT, destroyObject) \
  X(SetDebugUtilsObjectNameEXT, setName)

#define GPU_TRACER_QUEUE_COMMANDS(X) \
  X(GetDeviceQueue, getQueue) X(GetDeviceQueue2, getQueue2) \
  X(QueueSubmit, submit) X(QueueSubmit2, submit) X(QueueSubmit2KHR, submit) X(QueuePresentKHR, present) \
  X(ResetFences, resetFences) X(DestroyFence, destroyFence) \
  X(QueueBeginDebugUtilsLabelEXT, beginLabel) X(QueueEndDebugUtilsLabelEXT, endLabel)

#define GPU_TRACER_WAIT_COMMANDS(X) \
  X(WaitForFences, waitForFences) X(GetFenceStatus, getFenceStatus) \
  X(WaitSemaphores, waitSemaphores) X(WaitSemaphoresKHR, waitSemaphores) \
  X(QueueWaitIdle, waitIdle) X(DeviceWaitIdle, waitIdle) \
  X(AcquireNextImageKHR, acquire) X(AcquireNextImage2KHR, acquire2) X(WaitForPresentKHR, waitForPresent)

#define GPU_TRACER_MEMORY_COMMANDS(X) \
  X(AllocateMemory, allocateMemory) X(FreeMemory, freeMemory) \
  X(CreateBuffer, createBuffer) X(DestroyBuffer, destroyBuffer) \
  X(BindBufferMemory, bindBuffer) X(BindBufferMemory2, bindBuffers) X(BindBufferMemory2KHR, bindBuffers) \
  X(CreateImage, createImage) X(DestroyImage, destroyImage)

#define GPU_TRACER_COMMANDS(X) \
  GPU_TRACER_RECORDING_COMMANDS(X) GPU_TRACER_OBJECT_COMMANDS(X) GPU_TRACER_QUEUE_COMMANDS(X) \
  GPU_TRACER_WAIT_COMMANDS(X) GPU_TRACER_MEMORY_COMMANDS(X)
// clang-format on

// Returns from a function with the parameter `name`, if that is this command's.
// NOLINTBEGIN(bugprone-macro-parentheses): `hook` is a template.
#define GPU_TRACER_RETURN_HOOK(command, hook) \
  if (name == "vk" #command) return toVoidFunction<PFN_vk##command>(hook<&Next::vk##command>);
// NOLINTEND(bugprone-macro-parentheses)

namespace gpu_tracer::layer {

// The next layer's commands for one device; null where it has none. A hook's first template argument says
// which member is its own.
struct Next {
#define GPU_TRACER_DECLARE(command, ...) PFN_vk##command vk##command = nullptr;
  GPU_TRACER_COMMANDS(GPU_TRACER_DECLARE)
#undef GPU_TRACER_DECLARE
  HookedCommandArray<PFN_vkVoidFunction> hooked{};
  PFN_vkGetDeviceProcAddr vkGetDeviceProcAddr = nullptr;
  PFN_vkDestroyDevice vkDestroyDevice = nullptr;
};

// The name of the command that a member of Next stands for.
template <auto Command>
inline constexpr const char* kCommandName = nullptr;
#define GPU_TRACER_NAME(command, ...) \
  template <>                         \
  inline constexpr const char* kCommandName<&Next::vk##command> = "vk" #command;
GPU_TRACER_COMMANDS(GPU_TRACER_NAME)
#undef GPU_TRACER_NAME

// Casts a hook for the loader. With `Pfn` given, the compiler checks the hook against Vulkan's prototype, and
// deduces its remaining template arguments.
template <typename Pfn>
PFN_vkVoidFunction toVoidFunction(Pfn function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// Null if the command is not in that list.
PFN_vkVoidFunction findRecordingHook(std::string_view name);
PFN_vkVoidFunction findWorkHook(std::string_view name);
PFN_vkVoidFunction findObjectHook(std::string_view name);
PFN_vkVoidFunction findQueueHook(std::string_view name);
PFN_vkVoidFunction findWaitHook(std::string_view name);
PFN_vkVoidFunction findMemoryHook(std::string_view name);

// VK_EXT_debug_utils belongs to the instance, so some loaders ask for its device commands there.
inline bool isDebugUtils(std::string_view name) { return name.find("DebugUtils") != std::string_view::npos; }

}  // namespace gpu_tracer::layer
