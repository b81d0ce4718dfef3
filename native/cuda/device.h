#pragma once

#include "cuda/cupti_api.h"
#include "session/process_state.h"

namespace gpu_tracer::cuda {

class Profiler;

// One GPU, with all its CUDA contexts. CUPTI serves the whole process, so the Profiler does the work.
//
// Shared by the Profiler and the ProcessState. Any thread.
class Device final : public TracedDevice {
 public:
  Device(ProcessState& process, Profiler& profiler, uint32_t ordinal);

  const Origin& origin() const override { return origin_; }
  counters::GpuIdentity identify() const override { return gpu_; }
  void configure(const DeviceSettings& settings) override;
  bool collect() override;
  api::Status wait(uint64_t sequence, uint64_t deadlineNs, const std::atomic<bool>* cancel) override;
  uint64_t pendingZones() override;
  bool close() override;

  bool isTraced() const { return traced_; }
  bool isClosed() const { return closed_; }
  Detail detail() const { return detail_; }
  uint32_t maxPendingZones() const { return maxPendingZones_; }

  // A long wait asks the context of the latest launch whether a kernel has crashed.
  void noteContext(Handle context) { context_.store(context, std::memory_order_relaxed); }
  // Call it before a context may be destroyed.
  void forgetContext();
  // A kernel has crashed, so the work after it will never finish.
  void markLost();
  // The program has made a new context, in which CUDA works again.
  void clearLoss() { lost_ = false; }
  bool isLost() const { return lost_; }

 private:
  void checkForCrash();

  ProcessState& process_;
  Profiler& profiler_;
  const Origin origin_;
  const counters::GpuIdentity gpu_;
  std::atomic<bool> traced_{false};
  std::atomic<Detail> detail_{Detail::kZones};
  std::atomic<uint32_t> maxPendingZones_{0};
  std::atomic<bool> closed_{false};
  std::atomic<bool> lost_{false};
  std::atomic<bool> warnedOfLimit_{false};
  // Held while `context_` is in use.
  std::mutex contextMutex_;
  std::atomic<Handle> context_{nullptr};
};

}  // namespace gpu_tracer::cuda
