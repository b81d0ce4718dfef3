// The tracer as CUPTI's subscriber. CUPTI calls it around the driver's calls, and it turns those into host
// spans and launches.
//
//   profiler = new Profiler(process, cupti);
//   profiler->attach();              // once
//   profiler->start();               // again for each new tracer
//   profiler->stopIfUnwanted();      // by the collector

#pragma once

#include <map>
#include <memory>

#include "cuda/device.h"
#include "cuda/end_markers.h"
#include "cuda/pending_launches.h"
#include "cuda/streams.h"

namespace gpu_tracer::cuda {

// A process has at most one, which is never destroyed, because CUPTI may call it until the very end. Any
// thread.
class Profiler {
 public:
  Profiler(ProcessState& process, const Cupti& cupti) : process_(process), cupti_(cupti) {}

  Result attach();
  Result start();
  // Takes the cost of tracing off the program, if no device is traced any more.
  void stopIfUnwanted();
  // Calls have gone unseen, or will from now on.
  void noteGap();

  PendingLaunches& pending() { return pending_; }

 private:
  // What the tracer knows of one of the driver's calls.
  struct Watched {
    const Call* call = nullptr;
    uint32_t id = 0;
    NameId name = 0;
    bool perThreadStream = false;
  };

  static void callback(void* self, Domain domain, uint32_t id, const void* data);
  void findCalls();
  Result setEnabled(bool enabled);
  void onResource(ResourceEvent event, const ResourceData& data);
  void onEntry(const Watched& watched, const CallData& data);
  void onExit(const Watched& watched, const CallData& data);
  void prepareGraphLaunch(Handle executable);
  void noteEffect(Effect effect, const CallData& data);
  void detach();
  std::optional<Launch> launchOf(const Watched& watched, const CallData& data, Period call);
  void describeWork(const Watched& watched, const CallData& data, Launch& launch);
  Stream& streamOf(const CallData& data, uint32_t id);
  std::vector<Device*> devices();
  // Call it with `mutex_` held.
  Device& deviceOf(Handle context);

  ProcessState& process_;
  const Cupti cupti_;
  Switches switches_{cupti_};
  GuestRecords guest_{switches_};
  ActivityBuffers buffers_{process_, cupti_, guest_};
  LoadedCode code_;
  Graphs graphs_{cupti_};
  BodyBudget bodyBudget_;
  EndMarkers markers_;
  PendingLaunches pending_{process_, cupti_, buffers_, code_, {graphs_, bodyBudget_}};
  // Indexed by CUPTI's id of the call.
  std::vector<Watched> calls_;

  // Taken before `mutex_`.
  std::mutex enableMutex_;
  bool enabled_ = false;
  bool isDetached_ = false;
  std::atomic<bool> warnedOfBudget_{false};

  std::mutex mutex_;
  // By ordinal.
  std::map<uint32_t, std::shared_ptr<Device>> devices_;
  Streams streams_{process_};
};

}  // namespace gpu_tracer::cuda
