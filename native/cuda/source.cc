#include "cuda/source.h"

#include "cuda/cupti_library.h"
#include "cuda/driver.h"
#include "cuda/nvtx.h"
#include "cuda/profiler.h"
#include "platform/posix.h"

namespace gpu_tracer::cuda {
namespace {

// A tracer in the program would otherwise add CUDA to the trace of a `gpu-tracer run` that was told to leave
// it out. With WebGPU alone, this library writes nothing to that trace.
bool isTurnedOff() {
  const std::string apis = platform::environmentVariable("GPU_TRACER_RUN_API");
  const bool isLeftOut = !apis.empty() && apis != "webgpu" && apis.find("cuda") == std::string::npos;
  return isLeftOut || platform::environmentVariable(kCuptiVariable) == "off";
}

class CudaSource final : public Source {
 public:
  std::string_view name() const override { return "cuda"; }

  // A zone is never begun inside CUDA's own objects, so no session connects to this source.
  std::unique_ptr<SourceConnection> connect(ProcessState& /*process*/, const void* /*options*/,
                                            api::Failure& failure) override {
    return fail(failure, api::Status::kBadDevice);
  }

  void onAutomaticSession(ProcessState& process) override {
    if (isDriverStarted()) trace(process, true);
  }

  api::SourceActivity activity() const override {
    return {wasAskedFor_ ? 1U : 0U, isAttached_ ? 1U : 0U, false};
  }

  // `isLate`: the program may be launching work already.
  void trace(ProcessState& process, bool isLate) {
    if (isTurnedOff()) return;
    // The child of a fork cannot use its parent's CUDA.
    const ProcessState* first = nullptr;
    if (!owner_.compare_exchange_strong(first, &process) && first != &process) return;
    const std::lock_guard lock(mutex_);
    if (wasAskedFor_.exchange(true)) {
      if (isAttached_) profiler_->start();
      return;
    }
    const std::string failure = attach(process, isLate);
    isAttached_ = failure.empty();
    // The workers of Python's multiprocessing end that way.
    if (isAttached_) return platform::onImmediateExit(ProcessState::finishAtExit);
    // As a definition, it also reaches the tracers that are created later.
    Bytes record;
    RecordWriter(record, RecordType::kWarning).text("CUDA is not traced, because " + failure);
    process.bus().define({}, record);
    process.wakeCollector();
  }

 private:
  // Returns why it cannot, or an empty string.
  std::string attach(ProcessState& process, bool isLate) {
    return startCupti([&](const Cupti& cupti) {
      profiler_ = new Profiler(process, cupti);
      if (isLate) profiler_->noteGap();
      return profiler_->attach();
    });
  }

  std::atomic<const ProcessState*> owner_{nullptr};
  std::mutex mutex_;
  Profiler* profiler_ = nullptr;
  std::atomic<bool> wasAskedFor_{false};
  std::atomic<bool> isAttached_{false};
};

CudaSource& cudaSource() {
  static auto& source = *new CudaSource;
  return source;
}

}  // namespace

Source& source() { return cudaSource(); }

}  // namespace gpu_tracer::cuda

// CUDA and NVTX find these two by name. Each returns 1 for success, which lets the program go on in any case.

GPU_TRACER_EXPORT int InitializeInjection() {
  gpu_tracer::ProcessState& process = gpu_tracer::ProcessState::get();
  // A child process may merely have inherited the variable.
  if (process.tracesAutomatically()) gpu_tracer::cuda::cudaSource().trace(process, false);
  return 1;
}

GPU_TRACER_EXPORT int InitializeInjectionNvtx2(const void* (*getExportTable)(uint32_t id)) {
  return gpu_tracer::cuda::injectIntoNvtx(getExportTable) ? 1 : 0;
}
