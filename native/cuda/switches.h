#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda {

// The guest is a profiler inside the program, such as torch.profiler.
enum class Client : uint8_t { kTracer = 1, kGuest = 2 };

// Keeps each of CUPTI's callbacks and kinds of record on for as long as either client wants it.
//
// Owned by the Profiler. Any thread.
class Switches {
 public:
  static constexpr uint32_t kDomains = 8;
  // CUDA 13.2 has 850 calls.
  static constexpr uint32_t kCallbacks = 2048;
  static constexpr uint32_t kKinds = 128;

  explicit Switches(const Cupti& cupti) : cupti_(cupti) {}

  Result subscribe(Cupti::Callback callback, void* user) {
    return cupti_.subscribe(&subscriber_, callback, user);
  }
  void unsubscribe() { cupti_.unsubscribe(subscriber_); }

  Result setCallback(Client client, bool isOn, Domain domain, uint32_t id);
  Result setDomain(Client client, bool isOn, Domain domain);
  bool wantsCallback(Client client, Domain domain, uint32_t id) const;
  Result setRecords(Client client, bool isOn, RecordKind kind);
  bool wantsRecords(Client client, RecordKind kind) const;

  // Between these two calls, the kernels that any thread launches get no records.
  void pauseKernels();
  void resumeKernels(bool forAllThreads = false);
  // If this gives the same even number twice, there was no pause between.
  uint32_t pauseCount() const { return pauseCount_; }

 private:
  // A set of clients.
  using Wish = std::atomic<uint8_t>;

  const Cupti& cupti_;
  void* subscriber_ = nullptr;
  std::mutex mutex_;
  std::array<std::array<Wish, kCallbacks>, kDomains> callbacks_{};
  std::array<Wish, kKinds> records_{};
  uint32_t pausingThreads_ = 0;
  std::atomic<uint32_t> pauseCount_{0};
};

}  // namespace gpu_tracer::cuda
