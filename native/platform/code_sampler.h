#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace gpu_tracer::platform {

// Where a thread was running.
struct CodeSample {
  uint64_t thread;
  uint64_t timeNs;
  // The name of the file, without its folder. It is empty for code that was generated at run time.
  std::string library;
  // It is empty if the file has no symbol for that place.
  std::string function;
};

// Has the system note where threads run, outside the kernel. It sends no signal and keeps no descriptor open.
//
// Any thread, but only one at a time may call take().
class CodeSampler {
 public:
  virtual ~CodeSampler() = default;

  // Takes a sample each time that the calling thread has run for `periodNs`. Returns why it cannot, as a
  // clause, or else an empty string.
  virtual std::string addThisThread(uint64_t periodNs) = 0;
  virtual void removeThisThread() = 0;
  // Visits the new samples, except for those in this library. Returns whether any thread is still sampled.
  virtual bool take(const std::function<void(const CodeSample&)>& visit) = 0;
};

// Null where the system has no such thing.
std::unique_ptr<CodeSampler> newCodeSampler();

}  // namespace gpu_tracer::platform
