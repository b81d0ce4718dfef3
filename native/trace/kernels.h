#pragma once

#include <functional>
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

 private:
  void publish(KernelId kernel, const KernelFacts& facts);

  RecordBus& bus_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, KernelId> ids_;
  // The identity of kernel 1 comes first.
  std::vector<uint64_t> identities_;
};

}  // namespace gpu_tracer
