// Every command that can go into a command buffer, from Khronos's vk.xml. scripts/registry/tables.js writes
// generated/commands.inc. A command that is not in it is newer than the table: see unknown_commands.h.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpu_tracer::layer {

enum class Role : uint8_t {
  // It sets state or inserts a marker, and takes no measurable time.
  kState,
  // It begins or ends a render pass, or runs other buffers. commands.h lists its hook.
  kOwnHook,
  kBarrier,
  // It may take time, but gets no zone. That time is kept out of the neighbouring zones.
  kHousekeeping,
  // The zones of these three are named after the bound pipeline.
  kDraw,
  kDispatch,
  kTraceRays,
  // The zones of these two are named after the command. Other work counts as a draw inside a render pass, and
  // as a dispatch outside one.
  kCopy,
  kOtherWork,
};

// The commands whose hooks come from the table. Each has its place in HookedCommandArray.
enum class HookedCommand : uint16_t {
#define GPU_TRACER_KNOWN_COMMAND(name, role)
#define GPU_TRACER_HOOKED_COMMAND(name, role, zoneName, signature) k##name,
#include "vulkan/layer/generated/commands.inc"
#undef GPU_TRACER_HOOKED_COMMAND
#undef GPU_TRACER_KNOWN_COMMAND
  kCount
};

template <typename T>
using HookedCommandArray = std::array<T, static_cast<size_t>(HookedCommand::kCount)>;

struct HookedCommandInfo {
  const char* name;
  Role role;
  const char* zoneName;
};

inline constexpr HookedCommandArray<HookedCommandInfo> kHookedCommands = {{
#define GPU_TRACER_KNOWN_COMMAND(name, role)
#define GPU_TRACER_HOOKED_COMMAND(name, role, zoneName, signature) {#name, Role::role, zoneName},
#include "vulkan/layer/generated/commands.inc"
#undef GPU_TRACER_HOOKED_COMMAND
#undef GPU_TRACER_KNOWN_COMMAND
}};

bool isInCommandTable(std::string_view name);

}  // namespace gpu_tracer::layer
