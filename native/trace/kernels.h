#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "trace/record_bus.h"

namespace gpu_tracer {

// A kernel's number in its process. 0 stands for none.
using KernelId = uint32_t;

// Facts about a kernel, by the names in lib/model/kernel-attributes.ts.
struct KernelFacts {
  std::vector<std::pair<std::string, std::string>> texts;
  std::vector<std::pair<std::string, double>> numbers;
  // Its code. It borrows the bytes.
  std::vector<std::pair<std::string, std::string_view>> code;
};

// The kernels of a process: the pieces of GPU code that zones run. Each is published once, however often the
// program creates it.
//
// Owned by the ProcessState. Any thread.
class Kernels {
 public:
  explicit Kernels(RecordBus& bus) : bus_(bus) {}

  // `identity` is a hash of the code and its specialization. `describe` is called only for a new kernel.
  // Returns 0 once there are too many.
  KernelId intern(uint64_t identity, const std::function<KernelFacts()>& describe);
  // 0 for the kernel 0.
  uint64_t identityOf(KernelId kernel);
  void addFacts(KernelId kernel, const KernelFacts& facts);
  // Says that `compiled` was made from the WGSL with this identity, and adds `facts`. That is usually the
  // only WGSL that gives this code. Any other gets a copy of the kernel. Returns the kernel to use.
  KernelId withWgsl(KernelId compiled, const std::string& wgslIdentity, KernelFacts facts);

 private:
  struct Kernel {
    uint64_t identity;
    // Those with which it was first published, in their encoded form.
    Bytes attributes;
    bool hasWgsl = false;
  };

  void publish(KernelId kernel, const Bytes& attributes);

  RecordBus& bus_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, KernelId> ids_;
  std::map<std::pair<uint64_t, std::string>, KernelId> idsByWgsl_;
  // Kernel 1 comes first.
  std::vector<Kernel> kernels_;
};

}  // namespace gpu_tracer
