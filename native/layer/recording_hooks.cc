// The commands that go into a command buffer.

#include <array>

#include "layer/command_buffer.h"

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

template <auto Command, typename Note, typename... Args>
auto noteBefore(Note note, VkCommandBuffer handle, Args... args) {
  const auto traced = [&](CommandBuffer& buffer, auto command) {
    note(buffer);
    return command();
  };
  return intercept<Command>(traced, handle, args...);
}

template <auto Command, typename Note, typename... Args>
void noteAfter(Note note, VkCommandBuffer handle, Args... args) {
  const auto traced = [&](CommandBuffer& buffer, auto command) {
    command();
    note(buffer);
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
    const VkResult result = command();
    if (result == VK_SUCCESS) {
      buffer.begin(*info);
    } else {
      buffer.reset();
    }
    return result;
  };
  return intercept<Command>(traced, handle, info);
}

template <auto Command>
VkResult VKAPI_CALL end(VkCommandBuffer handle) {
  return noteBefore<Command>([](CommandBuffer& buffer) { buffer.end(); }, handle);
}

template <auto Command>
VkResult VKAPI_CALL reset(VkCommandBuffer handle, VkCommandBufferResetFlags flags) {
  return noteBefore<Command>([](CommandBuffer& buffer) { buffer.reset(); }, handle, flags);
}

template <auto Command>
void VKAPI_CALL execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* secondaries) {
  noteBefore<Command>([&](CommandBuffer& buffer) { buffer.execute(secondaries, count); }, handle, count,
                      secondaries);
}

template <auto Command>
void VKAPI_CALL bindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
  const auto note = [&](CommandBuffer& buffer) {
    if (buffer.namesWork()) buffer.bind(point, buffer.device().shaders.nameOf(pipeline));
  };
  noteBefore<Command>(note, handle, point, pipeline);
}

template <auto Command>
void VKAPI_CALL bindShaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits* stages,
                            const VkShaderEXT* shaders) {
  const auto note = [&](CommandBuffer& buffer) {
    NameList graphics;
    for (uint32_t i = 0; buffer.namesWork() && shaders != nullptr && i < count; i++) {
      if (shaders[i] == VK_NULL_HANDLE) continue;
      const NameId name = buffer.device().shaders.nameOf(shaders[i]);
      if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
        buffer.bind(VK_PIPELINE_BIND_POINT_COMPUTE, name);
      } else {
        graphics.add(name);
      }
    }
    if (!graphics.empty())
      buffer.bind(VK_PIPELINE_BIND_POINT_GRAPHICS, buffer.device().shaders.nameOf(graphics));
  };
  noteBefore<Command>(note, handle, count, stages, shaders);
}

template <auto Command>
void VKAPI_CALL beginLabel(VkCommandBuffer handle, const VkDebugUtilsLabelEXT* label) {
  const char* text = label->pLabelName != nullptr ? label->pLabelName : "";
  noteBefore<Command>([&](CommandBuffer& buffer) { buffer.beginLabel(text); }, handle, label);
}

template <auto Command>
void VKAPI_CALL endLabel(VkCommandBuffer handle) {
  noteBefore<Command>([](CommandBuffer& buffer) { buffer.endLabel(); }, handle);
}

template <auto Command, typename... Args>
void VKAPI_CALL barrier(VkCommandBuffer handle, Args... args) {
  noteBefore<Command>([](CommandBuffer& buffer) { buffer.barrier(); }, handle, args...);
}

template <auto Command, typename... Args>
void VKAPI_CALL interrupt(VkCommandBuffer handle, Args... args) {
  noteBefore<Command>([](CommandBuffer& buffer) { buffer.interrupt(); }, handle, args...);
}

template <auto Command, typename... Args>
void VKAPI_CALL dispatch(VkCommandBuffer handle, Args... args) {
  // The group counts are the last three arguments, except of an indirect dispatch, whose counts only the GPU
  // knows.
  uint64_t groups = 0;
  if constexpr (constexpr size_t kCount = sizeof...(args); kCount >= 3) {
    const std::array<uint32_t, kCount> all{args...};
    groups = Recording::packGroups(all[kCount - 3], all[kCount - 2], all[kCount - 1]);
  }
  intercept<Command>([&](CommandBuffer& buffer, auto command) { buffer.dispatch(groups, command); }, handle,
                     args...);
}

template <auto Command, typename... Args>
void VKAPI_CALL draw(VkCommandBuffer handle, Args... args) {
  intercept<Command>([](CommandBuffer& buffer, auto command) { buffer.draw(command); }, handle, args...);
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

}  // namespace

PFN_vkVoidFunction findRecordingHook(std::string_view name) {
  GPU_TRACER_RECORDING_COMMANDS(GPU_TRACER_RETURN_HOOK)
#define GPU_TRACER_RETURN_COPY_HOOK(command, text)                                            \
  if (name == "vk" #command) {                                                                \
    return toVoidFunction<PFN_vk##command>([](VkCommandBuffer handle, auto... args) -> void { \
      const auto traced = [](CommandBuffer& buffer, auto call) {                              \
        buffer.copy(buffer.device().nameOf##command, text, call);                             \
      };                                                                                      \
      intercept<&Next::vk##command>(traced, handle, args...);                                 \
    });                                                                                       \
  }
  GPU_TRACER_COPY_COMMANDS(GPU_TRACER_RETURN_COPY_HOOK)
#undef GPU_TRACER_RETURN_COPY_HOOK
  return nullptr;
}

}  // namespace gpu_tracer::layer
