#pragma once

#include <memory>

#include "include/gpu_tracer.h"
#include "session/process_state.h"
#include "util/handle_map.h"
#include "util/shared_mutex.h"
#include "vulkan/zone_recorder.h"

namespace gpu_tracer {

// Implements native/include/gpu_tracer.h for one session, so that other addons can record zones in it.
//
// It is never destroyed, because they may keep its address for as long as they like. Any thread. It copies
// every string.
class CApi final : public GpuTracer {
 public:
  // It borrows the recorder until close().
  static CApi& open(ProcessState& process, uint32_t session, ZoneRecorder& recorder);
  // Returns once no call is using the recorder. Later calls do nothing.
  void close();

 private:
  // What it holds while it is open.
  struct Open {
    Open(ProcessState& owner, uint32_t session, ZoneRecorder& zones)
        : process(owner), origin{0, false, session}, recorder(zones) {}

    ProcessState& process;
    const Origin origin;
    ZoneRecorder& recorder;
    HandleMap<NameId> sites;
    // A bit for each api::Status that has been explained.
    std::atomic<uint32_t> warned{0};
  };

  CApi();
  // Calls `use` with the open state, if there is one, and keeps it open meanwhile.
  template <typename Use>
  static void whileOpen(GpuTracer* tracer, Use use);
  // C has no exceptions, so a failure becomes a warning, once for each status. Returns whether the status is
  // kOk.
  static bool check(Open& open, api::Status status);

  static GpuTracerZone onBeginZone(GpuTracer* tracer, VkCommandBuffer commands, const GpuTracerSite* site,
                                   const GpuTracerZoneOptions* options);
  static void onEndZone(GpuTracer* tracer, VkCommandBuffer commands, GpuTracerZone zone);
  static VkResult onSubmit(GpuTracer* tracer, VkQueue queue, const VkCommandBuffer* buffers, uint32_t count,
                           GpuTracerSubmit submit, void* context);

  SharedMutex mutex_;
  // Set before close() asks for the lock, so that a steady flow of calls cannot keep it waiting.
  std::atomic<bool> closing_{false};
  std::unique_ptr<Open> open_;
};

}  // namespace gpu_tracer
