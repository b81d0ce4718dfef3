#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "platform/code_sampler.h"
#include "trace/stacks.h"

namespace gpu_tracer {

// For `run --cpu`: records in which native function each thread is that calls the GPU's API, each time that
// it has run for about a millisecond.
//
// Owned by the HostSpans. Any thread, but only one at a time may call publish().
class NativeSamples {
 public:
  NativeSamples(RecordBus& bus, Stacks& stacks) : bus_(bus), stacks_(stacks) {}

  // Returns why the calling thread cannot be sampled, as a clause, or else an empty string.
  std::string addThisThread() {
    return sampler_ ? sampler_->addThisThread(kPeriodNs) : "only Linux lets a process sample its own threads";
  }
  void removeThisThread() {
    if (sampler_) sampler_->removeThisThread();
  }
  // Publishes the samples so far. Returns whether more may come.
  bool publish();

 private:
  // It is no round number, so that it does not keep step with a program's loop.
  static constexpr uint64_t kPeriodNs = 997'000;

  RecordBus& bus_;
  Stacks& stacks_;
  const std::unique_ptr<platform::CodeSampler> sampler_ = platform::newCodeSampler();
  // By library and function.
  std::map<std::pair<std::string, std::string>, uint32_t> frames_;
};

}  // namespace gpu_tracer
