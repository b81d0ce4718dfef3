// The commands of a command buffer that are not work: begin, end and reset, render passes, labels and
// bindings.

#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

// Calls `traced(buffer, command)`, where `command()` is the program's own call. A buffer that the layer does
// not know, as on a device that is not traced, gets that call alone.
template <auto Command, typename Traced, typename... Args>
auto intercept(Traced traced, VkCommandBuffer handle, Args... args) {
  CommandBuffer* buffer = commandBuffers.find(handle);
  if (buffer == nullptr) return (deviceOf(handle).next.*Command)(handle, args...);
  return traced(*buffer, [&] { return (buffer->device().next.*Command)(handle, args...); });
}

template <typename Note>
void timeNote(Note note, CommandBuffer& buffer) {
  const HookTimer::Scope timed(buffer.timer());
  note(buffer);
}

template <auto Command, typename Note, typename... Args>
auto noteBefore(Note note, VkCommandBuffer handle, Args... args) {
  const auto traced = [&](CommandBuffer& buffer, auto command) {
    timeNote(note, buffer);
    return command();
  };
  return intercept<Command>(traced, handle, args...);
}

template <auto Command, typename Note, typename... Args>
void noteAfter(Note note, VkCommandBuffer handle, Args... args) {
  const auto traced = [&](CommandBuffer& buffer, auto command) {
    command();
    timeNote(note, buffer);
  };
  intercept<Command>(traced, handle, args...);
}

bool isInline(VkSubpassContents contents) {
  return contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
}
bool isInline(const VkSubpassBeginInfo* info) { return isInline(info->contents); }

template <auto Command>
VkResult VKAPI_CALL begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  const auto traced = [&](CommandBuffer& buffer, auto command) {
    buffer.recordingTimer().begin();
    const VkResult result = command();
    const HookTimer::Scope timed(buffer.timer());
    if (result == VK_SUCCESS) {
      buffer.begin(*info);
    } else {
      buffer.reset();
    }
    buffer.recordingTimer().extend();
    return result;
  };
  return intercept<Command>(traced, handle, info);
}

template <auto Command>
VkResult VKAPI_CALL end(VkCommandBuffer handle) {
  const auto traced = [](CommandBuffer& buffer, auto command) {
    buffer.recordingTimer().readClock();
    timeNote([](CommandBuffer& ended) { ended.end(); }, buffer);
    const VkResult result = command();
    const HookTimer::Scope timed(buffer.timer());
    buffer.recordingTimer().end();
    return result;
  };
  return intercept<Command>(traced, handle);
}

template <auto Command>
VkResult VKAPI_CALL reset(VkCommandBuffer handle, VkCommandBufferResetFlags flags) {
  return noteBefore<Command>([](CommandBuffer& buffer) { buffer.reset(); }, handle, flags);
}

// The command is split after each secondary that has a deferred timestamp, so that the timestamp can go
// there.
template <auto Command>
void VKAPI_CALL execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* secondaries) {
  CommandBuffer* buffer = commandBuffers.find(handle);
  const auto next = deviceOf(handle).next.*Command;
  uint32_t recorded = 0;
  for (uint32_t i = 0; buffer != nullptr && i < count; i++) {
    const CommandBuffer* secondary = commandBuffers.find(secondaries[i]);
    if (secondary == nullptr) continue;
    buffer->enterSecondary(*secondary);
    if (!secondary->hasDeferredTimestamp()) continue;
    next(handle, i + 1 - recorded, secondaries + recorded);
    recorded = i + 1;
    buffer->leaveSecondary();
  }
  if (recorded < count) next(handle, count - recorded, secondaries + recorded);
}

template <auto Command, typename... Args>
void VKAPI_CALL bindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline,
                             Args... args) {
  const auto note = [&](CommandBuffer& buffer) {
    if (buffer.namesWork()) buffer.bound().bindPipeline(point, buffer.device().shaders.nameOf(pipeline));
  };
  noteBefore<Command>(note, handle, point, pipeline, args...);
}

template <auto Command>
void VKAPI_CALL bindShaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits* stages,
                            const VkShaderEXT* shaders) {
  const auto note = [&](CommandBuffer& buffer) {
    for (uint32_t i = 0; buffer.namesWork() && i < count; i++) {
      const NameId name = shaders != nullptr ? buffer.device().shaders.nameOf(shaders[i]) : Names::kOther;
      buffer.bound().bindShader(stages[i], name);
    }
  };
  noteBefore<Command>(note, handle, count, stages, shaders);
}

// Labels that only the tracer has asked for go no further than this layer.
template <auto Command, typename Note, typename... Args>
void noteLabel(Note note, VkCommandBuffer handle, Args... args) {
  const auto traced = [&](CommandBuffer& buffer, auto command) {
    timeNote(note, buffer);
    if (!buffer.device().hasRequestedLabels) command();
  };
  intercept<Command>(traced, handle, args...);
}

template <auto Command>
void VKAPI_CALL beginLabel(VkCommandBuffer handle, const VkDebugUtilsLabelEXT* label) {
  const char* text = label->pLabelName != nullptr ? label->pLabelName : "";
  noteLabel<Command>([&](CommandBuffer& buffer) { buffer.beginLabel(text); }, handle, label);
}

template <auto Command>
void VKAPI_CALL endLabel(VkCommandBuffer handle) {
  noteLabel<Command>([](CommandBuffer& buffer) { buffer.endLabel(); }, handle);
}

// Our own markers go no further than this layer.
template <auto Command>
void VKAPI_CALL insertLabel(VkCommandBuffer handle, const VkDebugUtilsLabelEXT* label) {
  const auto traced = [label](CommandBuffer& buffer, auto command) {
    if (!WebGpuMarkers::isMarker(label->pLabelName)) return command();
    const HookTimer::Scope timed(buffer.timer());
    buffer.applyMarker(label->pLabelName);
  };
  intercept<Command>(traced, handle, label);
}

template <auto Command, typename... Args>
void VKAPI_CALL endQuery(VkCommandBuffer handle, Args... args) {
  noteBefore<Command>([](CommandBuffer& buffer) { buffer.endQuery(); }, handle, args...);
}

template <auto Command, typename Contents>
void VKAPI_CALL beginPass(VkCommandBuffer handle, const VkRenderPassBeginInfo* info, Contents contents) {
  const auto note = [&](CommandBuffer& buffer) {
    buffer.beginPass(buffer.device().passes.find(info->renderPass), isInline(contents));
  };
  noteBefore<Command>(note, handle, info, contents);
}

template <auto Command, typename Contents, typename... Args>
void VKAPI_CALL nextSubpass(VkCommandBuffer handle, Contents contents, Args... args) {
  noteAfter<Command>([&](CommandBuffer& buffer) { buffer.nextSubpass(isInline(contents)); }, handle, contents,
                     args...);
}

template <auto Command>
void VKAPI_CALL beginRendering(VkCommandBuffer handle, const VkRenderingInfo* info) {
  noteBefore<Command>([&](CommandBuffer& buffer) { buffer.beginRendering(*info); }, handle, info);
}

template <auto Command, typename... Args>
void VKAPI_CALL endPass(VkCommandBuffer handle, Args... args) {
  noteAfter<Command>([](CommandBuffer& buffer) { buffer.endPass(); }, handle, args...);
}

template <auto Command, typename Info>
void VKAPI_CALL beginPerTile(VkCommandBuffer handle, const Info* info) {
  noteBefore<Command>([](CommandBuffer& buffer) { buffer.beginPerTileExecution(); }, handle, info);
}

template <auto Command, typename Info>
void VKAPI_CALL endPerTile(VkCommandBuffer handle, const Info* info) {
  noteAfter<Command>([](CommandBuffer& buffer) { buffer.endPerTileExecution(); }, handle, info);
}

}  // namespace

PFN_vkVoidFunction findRecordingHook(std::string_view name) {
  GPU_TRACER_RECORDING_COMMANDS(GPU_TRACER_RETURN_HOOK)
  return nullptr;
}

}  // namespace gpu_tracer::layer
