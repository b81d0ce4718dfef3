#include "trace/native_samples.h"

#include "trace/cpu_clocks.h"

namespace gpu_tracer {

bool NativeSamples::publish() {
  return sampler_ && sampler_->take([this](const platform::CodeSample& sample) {
    const auto [frame, isNew] = frames_.try_emplace({sample.library, sample.function});
    if (isNew) frame->second = stacks_.add(0, {sample.library, 0, sample.function}, 0);
    if (frame->second != 0)
      publishCpuTime(bus_, sample.thread, sample.timeNs, sample.timeNs, kPeriodNs, frame->second);
  });
}

}  // namespace gpu_tracer
