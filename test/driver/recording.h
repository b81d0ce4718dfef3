#pragma once

#include "objects.h"

namespace sim {

constexpr const char* kPoolShared = "a command pool is used by two threads at once";

// The scope of one vkCmd call. Lives on the recording thread's stack.
class Recording {
 public:
  explicit Recording(VkCommandBuffer handle) : buffer_(From(handle)), use_(buffer_.pool->users, kPoolShared) {
    Require(buffer_.state == CommandBuffer::State::kRecording,
            "a command goes into a buffer that is not recording");
  }

  CommandBuffer* operator->() const { return &buffer_; }
  const VkQueueFamilyProperties& family() const { return buffer_.device->families[buffer_.pool->family]; }

  void Add(const Command& command) const {
    Require(!buffer_.pass.secondaries_only || command.type == Command::Type::kExecute,
            "a command goes into a subpass whose contents are secondary buffers");
    Require(!buffer_.performance_query_ended, "03227: a command follows the end of a performance query");
    buffer_.commands.push_back(command);
  }

 private:
  CommandBuffer& buffer_;
  ExclusiveUse use_;
};

}  // namespace sim
