// The hooks that come from the table of commands: work, barriers and housekeeping. They read no arguments,
// except for the group counts of a dispatch and the size of a copy.

#include <algorithm>
#include <array>
#include <iterator>

#include "trace/submission_writer.h"
#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

static_assert(sizeof(void*) == sizeof(uint64_t), "The table passes pointers as uint64_t.");

// The group counts are the last three arguments, except of an indirect dispatch, whose counts only the GPU
// knows.
template <typename... Args>
uint64_t groupsOf(Args... args) {
  if constexpr (constexpr size_t kCount = sizeof...(args); kCount >= 3) {
    const std::array<uint32_t, kCount> all{args...};
    return packGroups(all[kCount - 3], all[kCount - 2], all[kCount - 1]);
  }
  return 0;
}

// Begins the zone of any work but a dispatch. Dispatches are so common that their hooks do it inline.
// `arguments` are given only for a copy.
CommandBuffer::Work beginOtherWork(CommandBuffer& buffer, size_t command,
                                   const uint64_t* arguments = nullptr) {
  LayerDevice& device = buffer.device();
  const HookedCommandInfo& info = kHookedCommands[command];
  if (info.role == Role::kDraw) return buffer.beginDraw(buffer.bound().graphics(device.shaders));
  if (info.role == Role::kTraceRays) return buffer.beginWork(Kind::kDispatch, buffer.bound().rayTracing());
  const NameId name =
      buffer.namesWork() ? device.commandNames[command].get(device.names, info.zoneName) : Names::kOther;
  if (info.role == Role::kCopy) {
    const auto copy = static_cast<HookedCommand>(command);
    return buffer.beginCopy(name,
                            buffer.timesWork() ? sizeOfCopy(device.memory, copy, arguments) : CopySize{});
  }
  return buffer.inPass() ? buffer.beginDraw(name) : buffer.beginWork(Kind::kDispatch, name);
}

template <HookedCommand Command, typename Signature>
struct Hook;

template <HookedCommand Command, typename... Args>
struct Hook<Command, void(Args...)> {
  static constexpr auto kIndex = static_cast<size_t>(Command);
  static constexpr Role kRole = kHookedCommands[kIndex].role;

  static void VKAPI_CALL call(VkCommandBuffer handle, Args... args) {
    CommandBuffer* buffer = commandBuffers.find(handle);
    const LayerDevice& device = buffer != nullptr ? buffer->device() : deviceOf(handle);
    const auto next = reinterpret_cast<decltype(&call)>(device.next.hooked[kIndex]);
    if (buffer == nullptr) return next(handle, args...);

    if constexpr (kRole == Role::kBarrier || kRole == Role::kHousekeeping) {
      separate(*buffer);
      next(handle, args...);
    } else {
      const CommandBuffer::Work work = begin(*buffer, args...);
      next(handle, args...);
      const HookTimer::Scope timed(buffer->timer());
      buffer->endWork(work);
    }
  }

  static void separate(CommandBuffer& buffer) {
    const HookTimer::Scope timed(buffer.timer());
    buffer.recordingTimer().countCommand();
    if constexpr (kRole == Role::kBarrier) {
      buffer.barrier();
    } else {
      buffer.housekeeping();
    }
  }

  static CommandBuffer::Work begin(CommandBuffer& buffer, [[maybe_unused]] Args... args) {
    const HookTimer::Scope timed(buffer.timer());
    buffer.recordingTimer().countCommand();
    if constexpr (kRole == Role::kDispatch) {
      constexpr bool kIsDirect = sizeof...(args) >= 3;
      return buffer.beginWork(Kind::kDispatch, buffer.bound().compute(buffer.device().shaders, kIsDirect),
                              groupsOf(args...));
    } else if constexpr (kRole == Role::kCopy) {
      const std::array<uint64_t, sizeof...(args)> arguments{args...};
      return beginOtherWork(buffer, kIndex, arguments.data());
    } else {
      return beginOtherWork(buffer, kIndex);
    }
  }
};

}  // namespace

PFN_vkVoidFunction findWorkHook(std::string_view name) {
  static const HookedCommandArray<PFN_vkVoidFunction> hooks = {
#define GPU_TRACER_KNOWN_COMMAND(name, role)
#define GPU_TRACER_HOOKED_COMMAND(name, role, zoneName, signature) \
  toVoidFunction(&Hook<HookedCommand::k##name, signature>::call),
#include "vulkan/layer/generated/commands.inc"
#undef GPU_TRACER_HOOKED_COMMAND
#undef GPU_TRACER_KNOWN_COMMAND
  };
  for (size_t i = 0; i < hooks.size(); i++) {
    if (name == kHookedCommands[i].name) return hooks[i];
  }
  return nullptr;
}

bool isInCommandTable(std::string_view name) {
  static constexpr std::string_view kNames[] = {
#define GPU_TRACER_KNOWN_COMMAND(name, role) #name,
#define GPU_TRACER_HOOKED_COMMAND(name, role, zoneName, signature) #name,
#include "vulkan/layer/generated/commands.inc"
#undef GPU_TRACER_HOOKED_COMMAND
#undef GPU_TRACER_KNOWN_COMMAND
  };
  return std::find(std::begin(kNames), std::end(kNames), name) != std::end(kNames);
}

}  // namespace gpu_tracer::layer
