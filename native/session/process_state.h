// The one object that sessions and sources share. It owns the RecordBus, the names and the background
// threads, and knows every traced device and every trace file.
//
//   process = ProcessState::get();    // the first call joins `gpu-tracer run`, if there is one
//   process.setRequest(request);      // a session says what it wants traced
//   process.addDevice(device);        // a source adds a device, and the requests configure it
//   process.wakeCollector();          // the source has work in flight
//   process.removeDevice(device);
//   process.removeRequest(session);   // or the exit handler finishes the files

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "counters/sampler.h"
#include "session/collector.h"
#include "session/model_runs.h"
#include "session/source.h"
#include "session/webgpu_pipelines.h"
#include "trace/host_spans.h"
#include "trace/names.h"
#include "trace/queue_names.h"
#include "trace/record_bus.h"
#include "trace/stacks.h"
#include "trace/trace_file.h"

namespace gpu_tracer {

// What a session, or `gpu-tracer run`, asks of the devices in its scope.
struct TraceRequest {
  Scope scope;
  Detail detail;
  uint32_t maxPendingZones;
  // A set of counters::Metric.
  uint32_t counters;
  uint64_t counterIntervalNs = 100'000'000;
  OverheadLimit overhead{};
};

// It is never destroyed, because the program may use its GPU from any exit handler. The child of a fork
// starts a new one. Any thread.
class ProcessState {
 public:
  // The limit on zones in flight under `gpu-tracer run`, and on a device that nobody traces.
  static constexpr uint32_t kDefaultMaxPendingZones = 1 << 18;

  static ProcessState& get();
  // false in the child of a fork, for the parent's state. The child must not use its locks or its files.
  bool isCurrent() const;

  RecordBus& bus() { return bus_; }
  Names& names() { return names_; }
  Kernels& kernels() { return kernels_; }
  Stacks& stacks() { return stacks_; }
  HostSpans& hostSpans() { return hostSpans_; }
  ModelRuns& modelRuns() { return modelRuns_; }
  WebGpuPipelines& webGpuPipelines() { return webGpuPipelines_; }
  // Whether the code of kernels goes into the trace.
  bool keepsShaders() const { return keepsShaders_; }
  // Whether `gpu-tracer run` samples hardware counters. A device must then say which GPU it is.
  bool hasGpuMetrics() const { return hasGpuMetrics_; }
  QueueNames& queueNames() { return queueNames_; }
  void wakeCollector() { collector_.wake(); }
  // Host time that tracing has taken on the calling thread. The collector's is left out, because it times
  // itself.
  void addHostNs(uint64_t ns);
  // The next submission takes these along: the time on the program's threads, and on the collector's.
  uint64_t takeHostNs() { return hostNs_.exchange(0, std::memory_order_relaxed); }
  uint64_t takeBackgroundNs() { return backgroundNs_.exchange(0, std::memory_order_relaxed); }

  // Returns an id for a device, a queue or a session. It is never 0.
  uint32_t newId() { return ++lastId_; }
  // Reserves `count` ids for the program's zones, and returns the first. They are consecutive odd numbers.
  uint64_t newZoneIds(uint64_t count) { return nextZoneId_.fetch_add(2 * count); }
  // A submission whose events take more bytes than this is split into several records.
  size_t maxRecordBytes() const { return maxRecordBytes_; }

  // Whether sources should trace the devices that they find. Once anyone has asked for that, it stays true.
  bool tracesAutomatically() const { return tracesAutomatically_; }
  // Whether the devices that the calling thread creates now are timed by a source in JavaScript instead.
  static void skipNewDevices(bool skips);
  static bool skipsNewDevices();
  // Work has been submitted to a device that nobody traces. If that is because the process is exiting, the
  // trace files get a warning.
  void noteUntracedSubmit();

  // Adds or replaces the request of a session.
  void setRequest(const TraceRequest& request);
  void removeRequest(uint32_t session);
  std::optional<Scope> scopeOf(uint32_t session);
  Detail finestDetail();

  void addDevice(const std::shared_ptr<TracedDevice>& device);
  void removeDevice(const TracedDevice& device);
  std::vector<std::shared_ptr<TracedDevice>> devices(const Scope& scope);

  // The collector flushes the file for as long as the caller keeps it alive, and the exit handler finishes
  // it.
  void addFile(const std::shared_ptr<TraceFile>& file);
  void flushFiles();
  // Whether this process is writing a trace to that path.
  bool writesTo(const std::string& path);

  // Registers our exit handler again, so that it runs before those registered since, such as a driver's.
  static void finishBeforeOtherExitHandlers();
  // That handler.
  static void finishAtExit();

 private:
  ProcessState();

  void joinRunTrace();
  void configureDevices();
  void configure(TracedDevice& device);
  std::vector<std::shared_ptr<TraceFile>> files();
  Collector::Activity collectorPass();
  void finish();

  RecordBus bus_;
  Names names_{bus_};
  Kernels kernels_{bus_};
  Stacks stacks_{bus_};
  HostSpans hostSpans_{bus_, [this] { wakeCollector(); }, [this](uint64_t ns) { addHostNs(ns); }};
  ModelRuns modelRuns_{bus_, names_};
  WebGpuPipelines webGpuPipelines_;
  bool keepsShaders_ = false;
  bool hasGpuMetrics_ = false;
  QueueNames queueNames_;
  Collector collector_{[this] { return collectorPass(); }, [this] { finish(); }};
  counters::Sampler sampler_{bus_, [this] { flushFiles(); }};
  std::atomic<uint32_t> lastId_{0};
  std::atomic<uint64_t> nextZoneId_{1};
  std::atomic<uint64_t> hostNs_{0};
  std::atomic<uint64_t> backgroundNs_{0};
  std::atomic<bool> tracesAutomatically_{false};
  std::atomic<bool> finished_{false};
  std::atomic<bool> submittedAfterFinish_{false};
  std::shared_ptr<TraceFile> runFile_;
  // Half of what a record can hold.
  size_t maxRecordBytes_ = size_t{8} << 20;
  // The process has stopped tracing for `run`. Only the collector's thread uses this.
  bool leftRun_ = false;

  std::mutex mutex_;
  std::vector<TraceRequest> requests_;
  // By id.
  std::map<uint32_t, std::shared_ptr<TracedDevice>> devices_;
  std::vector<std::weak_ptr<TraceFile>> files_;
};

}  // namespace gpu_tracer
