#pragma once

#include <memory>
#include <vector>

#include "core/api.h"
#include "core/device.h"

namespace gpu_tracer {

// How a session's zones get into command buffers and submissions: through the layer, which sees all of both,
// or through what the caller says of its own handles.
//
// Owned by a session. Any thread, but one at a time for each command buffer and for each queue.
class ZoneRecorder {
 public:
  ZoneRecorder() = default;
  ZoneRecorder(const ZoneRecorder&) = delete;
  ZoneRecorder& operator=(const ZoneRecorder&) = delete;
  virtual ~ZoneRecorder() = default;

  // What endZone() must know of beginZone().
  struct Zone {
    uint64_t id;
    VkCommandBuffer commands;
    uint32_t views;
    // Why its beginning has no time, if it has none. Its end then needs no timestamp either.
    DropReason untimed;
  };

  // `queue` may be null.
  virtual api::Status beginZone(Zone& zone, NameId name, VkQueue queue) = 0;
  virtual api::Status endZone(const Zone& zone, VkCommandBuffer commands) = 0;

  // What afterSubmit() must know of beforeSubmit().
  struct Submit {
    Queue* queue = nullptr;
    std::unique_ptr<Flight> flight;
    // Of submitting what goes before the caller's work.
    VkResult preamble = VK_SUCCESS;
  };

  virtual api::Status beforeSubmit(Submit& /*submit*/, VkQueue /*queue*/, const VkCommandBuffer* /*buffers*/,
                                   size_t /*count*/) {
    return api::Status::kOk;
  }
  virtual void afterSubmit(Submit& /*submit*/, bool /*submitted*/) {}
  virtual void discard(VkCommandBuffer /*commands*/) {}
};

// What sessions need of the layer, which the core knows nothing else of. Lives as long as the process. Any
// thread.
class Interceptor {
 public:
  // Null unless the layer traces this device.
  virtual std::shared_ptr<Device> findDevice(VkDevice device) = 0;
  virtual std::unique_ptr<ZoneRecorder> makeRecorder() = 0;

 protected:
  ~Interceptor() = default;
};

// A handle from the 64 bits in which JavaScript holds it.
template <typename Handle>
Handle toHandle(uint64_t bits) {
  return reinterpret_cast<Handle>(static_cast<uintptr_t>(bits));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace gpu_tracer
