#pragma once

#include <memory>

#include "session/source.h"
#include "vulkan/device.h"

namespace gpu_tracer {

class CApi;

// What the two Vulkan sources have in common: they put a session's zones into command buffers, for JavaScript
// and for other addons alike. The layer sees every submit by itself. With the program's own handles, the
// recorder must be told of each.
//
// Owned by a session. Other addons call it from any thread, but one at a time for each command buffer and for
// each queue.
class ZoneRecorder : public SourceConnection {
 public:
  // What finishSubmit() needs from startSubmit().
  struct Submit {
    Queue* queue = nullptr;
    std::unique_ptr<PendingSubmit> pending;
    // The result of submitting the tracer's command buffers that go before the program's.
    VkResult preamble = VK_SUCCESS;
  };

  // These two go around the program's vkQueueSubmit. finishSubmit() follows exactly when the first returns
  // kOk.
  virtual api::Status startSubmit(Submit& /*submit*/, VkQueue /*queue*/, const VkCommandBuffer* /*buffers*/,
                                  size_t /*count*/) {
    return api::Status::kOk;
  }
  virtual void finishSubmit(Submit& /*submit*/, bool /*submitted*/) {}

  api::Status beforeSubmit(uint64_t queue, const uint64_t* commandBuffers, size_t count) final;
  void afterSubmit(bool submitted) final { finishSubmit(submit_, submitted); }
  void discard(uint64_t /*commandBuffer*/) override {}
  void* nativeHandle(uint32_t session) final;
  void close(bool deviceAlive) override;

 private:
  // The submit of the session's own thread. Other addons keep theirs on their stack.
  Submit submit_;
  CApi* cApi_ = nullptr;
};

// Makes a Vulkan handle from the 64 bits in which JavaScript holds it.
template <typename Handle>
Handle toHandle(uint64_t bits) {
  return reinterpret_cast<Handle>(static_cast<uintptr_t>(bits));
}

}  // namespace gpu_tracer
