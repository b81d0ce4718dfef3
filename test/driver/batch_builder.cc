#include "batch_builder.h"

#include <algorithm>

namespace sim {

void BatchBuilder::AddSemaphore(Batch::SemaphoreValues& list, VkSemaphore handle, uint64_t value) const {
  if (const auto semaphore =
          queue_.device->semaphores.Find(Id(handle), "a submit names an unknown semaphore")) {
    list.emplace_back(semaphore, semaphore->timeline ? value : 1);
  }
}

const CommandBuffer* BatchBuilder::Claim(uint64_t handle, bool secondary) {
  const auto buffer = queue_.device->command_buffers.Find(handle, "a freed command buffer is submitted");
  if (!buffer ||
      !Require(buffer->state == CommandBuffer::State::kExecutable && buffer->secondary == secondary,
               "00070: a command buffer that is not executable is submitted")) {
    return nullptr;
  }
  Require(buffer->pool->family == queue_.family, "00074: a command buffer is submitted to another family");
  Require(buffer->pending_runs == 0 || (buffer->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0,
          "00071: a pending command buffer is submitted without simultaneous use");
  if ((buffer->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0)
    buffer->state = CommandBuffer::State::kSpent;
  ++buffer->pending_runs;
  batch_.buffers.push_back(buffer);
  return buffer.get();
}

void BatchBuilder::AddPrimary(VkCommandBuffer handle, bool is_protected) {
  const CommandBuffer* primary = Claim(Id(handle), false);
  if (primary == nullptr) return;
  Require(((primary->pool->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0) == is_protected,
          "04148: protected and unprotected work are mixed in a batch");
  AddCommands(*primary);
}

void BatchBuilder::AddCommands(const CommandBuffer& buffer) {
  for (const Command& command : buffer.commands) {
    if (command.type != Command::Type::kExecute) {
      AddCommand(command);
    } else if (const CommandBuffer* secondary = Claim(command.subject, true)) {
      AddCommands(*secondary);
    }
  }
}

QueryPool* BatchBuilder::FindPool(uint64_t handle) {
  if (handle != last_pool_handle_ || batch_.pools.empty()) {
    batch_.pools.push_back(
        queue_.device->query_pools.Find(handle, "a submitted command names a destroyed query pool"));
    last_pool_handle_ = handle;
  }
  return batch_.pools.back().get();
}

void BatchBuilder::AddCommand(Command command) {
  if (command.type == Command::Type::kResume) {
    Require(suspended_, "06193: a render pass resumes that was not suspended");
    suspended_ = false;
    return;
  }
  Require(!suspended_, "06015: a command lies between a suspended render pass and its resumption");
  if (command.type == Command::Type::kSuspend) {
    suspended_ = true;
  } else if (command.type == Command::Type::kWork) {
    command.subject = std::max<uint64_t>(command.subject * work_scale_, least_work_ns_);
    batch_.steps.push_back({command});
  } else if (command.type != Command::Type::kBarrier) {
    QueryPool* pool = FindPool(command.subject);
    if (pool == nullptr || !Require(uint64_t{command.first} + command.count <= pool->queries.size(),
                                    "00831: a command's queries leave their pool")) {
      return;
    }
    for (uint32_t i = 0; i < command.count; ++i) ++pool->queries[command.first + i].pending_uses;
    batch_.steps.push_back({command, pool});
  }
}

Batch BatchBuilder::Finish() {
  Require(!suspended_, "06014: a batch ends with a render pass suspended");
  batch_.submit_ns = HostNowNs();
  return std::move(batch_);
}

}  // namespace sim
