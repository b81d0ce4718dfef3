// The life cycle of command pools and command buffers.
#include "entry.h"
#include "recording.h"

namespace sim {
namespace {

constexpr const char* kNoPool = "an unknown or destroyed command pool";

void Reset(CommandBuffer& buffer) {
  Require(buffer.pending_runs == 0 || Driver::Get().settings.device_lost,
          "a pending command buffer is reset, begun or freed");
  buffer.state = CommandBuffer::State::kInitial;
  buffer.commands.clear();
  buffer.pass = {};
  buffer.in_video_coding = buffer.in_per_tile_execution = buffer.performance_query_ended = false;
}

void RequireResettable(const CommandBuffer& buffer) {
  Require((buffer.pool->flags & VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT) != 0,
          "a command buffer is reset alone, which its pool does not allow");
}

VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo* info,
                           const VkAllocationCallbacks* /*allocator*/, VkCommandPool* out) {
  Locked state;
  auto pool = std::make_shared<CommandPool>();
  pool->flags = info->flags;
  pool->family = info->queueFamilyIndex;
  *out = state.driver.NewHandle<VkCommandPool>();
  From(device).command_pools.Add(Id(*out), pool);
  return VK_SUCCESS;
}

// Resets every buffer of a pool, and returns their handles.
std::vector<uint64_t> ResetBuffers(Device& device, VkCommandPool handle) {
  std::vector<uint64_t> handles;
  const auto pool = device.command_pools.Find(Id(handle), kNoPool);
  if (!pool) return handles;
  const ExclusiveUse use(pool->users, kPoolShared);
  for (const auto& [id, buffer] : device.command_buffers.all()) {
    if (buffer->pool != pool) continue;
    Reset(*buffer);
    handles.push_back(id);
  }
  return handles;
}

VkResult ResetCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags /*flags*/) {
  const Locked state;
  ResetBuffers(From(device), pool);
  return VK_SUCCESS;
}

void DestroyCommandPool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks* /*allocator*/) {
  if (pool == VK_NULL_HANDLE) return;
  const Locked state;
  for (const uint64_t id : ResetBuffers(From(device), pool)) From(device).command_buffers.Remove(id);
  From(device).command_pools.Remove(Id(pool));
}

VkResult AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo* info,
                                VkCommandBuffer* out) {
  Locked state;
  std::fill_n(out, info->commandBufferCount, nullptr);
  const auto pool = From(device).command_pools.Find(Id(info->commandPool), kNoPool);
  if (!pool || TakeFailure(state.settings.failing_command_buffers)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const ExclusiveUse use(pool->users, kPoolShared);
  for (uint32_t i = 0; i < info->commandBufferCount; ++i) {
    auto buffer = std::make_shared<CommandBuffer>();
    buffer->device = &From(device);
    buffer->pool = pool;
    buffer->secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    out[i] = reinterpret_cast<VkCommandBuffer>(buffer.get());
    From(device).command_buffers.Add(Id(out[i]), buffer);
  }
  return VK_SUCCESS;
}

void FreeCommandBuffers(VkDevice device, VkCommandPool /*pool*/, uint32_t count,
                        const VkCommandBuffer* handles) {
  const Locked state;
  for (uint32_t i = 0; i < count; ++i) {
    if (handles[i] == VK_NULL_HANDLE) continue;
    if (const auto buffer =
            From(device).command_buffers.Find(Id(handles[i]), "a command buffer is freed twice")) {
      const ExclusiveUse use(buffer->pool->users, kPoolShared);
      Reset(*buffer);
      From(device).command_buffers.Remove(Id(handles[i]));
    }
  }
}

// The render pass that a secondary buffer continues.
CommandBuffer::Pass InheritedPass(const Device& device, const VkCommandBufferInheritanceInfo& info) {
  CommandBuffer::Pass pass;
  pass.active = true;
  pass.view_masks = {0};
  if (info.renderPass != VK_NULL_HANDLE) {
    if (const auto inherited = device.render_passes.Find(Id(info.renderPass), "an unknown render pass")) {
      pass.view_masks = {inherited->view_masks.at(info.subpass)};
    }
  } else if (const auto* rendering = FindInChain<VkCommandBufferInheritanceRenderingInfo>(
                 info.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)) {
    pass.view_masks = {rendering->viewMask};
  }
  return pass;
}

VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  CommandBuffer& buffer = From(handle);
  const ExclusiveUse use(buffer.pool->users, kPoolShared);
  const Locked state;
  Require(buffer.loader.value != ICD_LOADER_MAGIC, "a layer's command buffer lacks the loader's data");
  Require(buffer.state != CommandBuffer::State::kRecording, "a command buffer is begun twice");
  if (buffer.state != CommandBuffer::State::kInitial) RequireResettable(buffer);
  Reset(buffer);
  buffer.state = CommandBuffer::State::kRecording;
  buffer.usage = info->flags;
  if (buffer.secondary && (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0) {
    buffer.pass = InheritedPass(*buffer.device, *info->pInheritanceInfo);
  }
  return VK_SUCCESS;
}

VkResult EndCommandBuffer(VkCommandBuffer handle) {
  const Recording buffer(handle);
  Require(buffer->secondary || !buffer->pass.active, "a command buffer ends inside a render pass");
  buffer->state = CommandBuffer::State::kExecutable;
  return VK_SUCCESS;
}

VkResult ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags /*flags*/) {
  CommandBuffer& buffer = From(handle);
  const ExclusiveUse use(buffer.pool->users, kPoolShared);
  const Locked state;
  RequireResettable(buffer);
  Reset(buffer);
  return VK_SUCCESS;
}

void CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* secondaries) {
  const Recording buffer(handle);
  for (uint32_t i = 0; i < count; ++i) buffer.Add({Command::Type::kExecute, Id(secondaries[i])});
}

}  // namespace

void AddCommandBufferCommands(Entries& entries) {
  entries.Add<CreateCommandPool>("vkCreateCommandPool");
  entries.Add<ResetCommandPool>("vkResetCommandPool");
  entries.Add<DestroyCommandPool>("vkDestroyCommandPool");
  entries.Add<AllocateCommandBuffers>("vkAllocateCommandBuffers");
  entries.Add<FreeCommandBuffers>("vkFreeCommandBuffers");
  entries.Add<BeginCommandBuffer>("vkBeginCommandBuffer");
  entries.Add<EndCommandBuffer>("vkEndCommandBuffer");
  entries.Add<ResetCommandBuffer>("vkResetCommandBuffer");
  entries.Add<CmdExecuteCommands>("vkCmdExecuteCommands");
}

}  // namespace sim
