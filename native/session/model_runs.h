#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "session/addon_api.h"
#include "trace/names.h"
#include "trace/record_bus.h"

namespace gpu_tracer {

// Labels the dispatches of a library whose calls cannot be seen; api::ModelRuns says how. A run can be named
// only as a whole, so its submissions are held back until then, with those that follow them on their queue.
//
// A source:
//   run = runs.noteSubmit(queue);   // at each submit
//   runs.publish(run, ...);         // in place of the bus
//
// Owned by the ProcessState. Any thread. While it holds its lock, it takes those of the names and the bus.
class ModelRuns final : public api::ModelRuns {
 public:
  struct Run;

  ModelRuns(RecordBus& bus, Names& names) : bus_(bus), names_(names) {}

  uint32_t addModel() override;
  void removeModel(uint32_t model) override;
  void beginRun(uint32_t model) override;
  void endRun() override;
  size_t kernelsOf(uint32_t model, size_t run, uint32_t* into, size_t capacity) override;
  void labelRun(uint32_t model, size_t run, const uint32_t* labels, size_t count, bool repeats) override;
  void endProfile(uint32_t model, const char* warning) override;

  // Returns the run that the calling thread is in, or null.
  std::shared_ptr<Run> noteSubmit(uint32_t queue);
  // Call it once for each noteSubmit(), in the queue's order.
  void publish(const std::shared_ptr<Run>& run, const Origin& origin, uint32_t queue, uint64_t sequence,
               uint64_t submitNs, const Bytes& records, uint32_t zones);
  // Publishes what is held of the submissions before this one, without labels if those are still unknown.
  void release(uint64_t sequence = UINT64_MAX);
  // The same for all the submissions of one device.
  void releaseDevice(uint32_t device);

 private:
  struct Model;
  struct Held {
    std::shared_ptr<Run> run;
    // Which of the run's dispatches it has.
    size_t firstDispatch;
    size_t dispatches;
    Origin origin;
    uint64_t sequence;
    uint64_t submitNs;
    Bytes records;
    uint32_t zones;
  };

  // Null if there is no such run.
  Run* profiledRun(uint32_t model, size_t run);
  void settleIfWhole(Run& run);
  // Publishes what needs to wait no longer. Nothing before `releasedBefore` waits, nor any of that device.
  void publishSettled(uint64_t releasedBefore = 0, uint32_t releasedDevice = 0);

  RecordBus& bus_;
  Names& names_;
  // Until then, no submit takes the lock.
  std::atomic<bool> hasHadModel_{false};

  std::mutex mutex_;
  uint32_t lastModel_ = 0;
  std::map<uint32_t, std::shared_ptr<Model>> models_;
  // By thread.
  std::map<uint64_t, std::shared_ptr<Run>> openRuns_;
  // By queue.
  std::map<uint32_t, std::deque<Held>> held_;
  size_t heldBytes_ = 0;
};

}  // namespace gpu_tracer
