#pragma once

#include <optional>

#include "cuda/switches.h"

namespace gpu_tracer::cuda {

// Copies the records that a guest has asked for into its own buffers, with their times on its own clock.
//
// Owned by the Profiler. Any thread.
class GuestRecords {
 public:
  using Clock = uint64_t (*)();

  explicit GuestRecords(Switches& switches);

  // Null for both means that there is no guest any more.
  void setBuffers(Cupti::BufferRequested requested, Cupti::BufferCompleted completed);
  bool hasGuest() const { return hasGuest_; }
  // Null stands for CUPTI's usual clock.
  void setClock(Clock clock);
  uint64_t now() const { return clock_.load()(); }
  // The guest gets the records of the launches that are made while it has their kind on.
  Result setRecords(bool isOn, RecordKind kind);
  void noteLaunch(uint32_t correlation) { lastLaunch_.store(correlation, std::memory_order_relaxed); }
  uint32_t lastLaunch() const { return lastLaunch_; }

  // `correlation` is that of a kind of record which the tracer asks for too.
  void offer(const RecordKind* record, size_t size, std::optional<uint32_t> correlation);
  // Gives the guest the buffer that is being filled.
  void flush();

 private:
  struct Moment {
    uint64_t hostNs;
    uint64_t guestTime;
  };
  struct Buffer {
    uint8_t* bytes = nullptr;
    size_t size = 0;
    size_t maxRecords = 0;
    size_t usedSize = 0;
    size_t records = 0;
  };
  // Correlations.
  struct Launches {
    uint32_t after = 0;
    uint32_t last = 0;
  };

  // Call these with `mutex_` held.
  bool isWanted(RecordKind kind, std::optional<uint32_t> correlation) const;
  Moment readClocks() const;
  uint64_t toGuestTime(uint64_t hostNs);
  void deliver();

  Switches& switches_;
  std::atomic<bool> hasGuest_{false};
  std::atomic<Clock> clock_{nullptr};
  std::atomic<uint32_t> lastLaunch_{0};

  // The guest may call CUPTI from the callbacks for its buffers.
  std::recursive_mutex mutex_;
  Cupti::BufferRequested requested_ = nullptr;
  Cupti::BufferCompleted completed_ = nullptr;
  Buffer buffer_;
  std::array<Launches, Switches::kKinds> launches_{};
  Moment first_{};
  Moment latest_{};
};

}  // namespace gpu_tracer::cuda
