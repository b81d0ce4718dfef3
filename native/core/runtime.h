#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/collector.h"
#include "core/device.h"
#include "core/names.h"
#include "core/queue_names.h"
#include "core/stream.h"
#include "core/trace_file.h"
#include "counters/sampler.h"

namespace gpu_tracer {

// What a session, or `gpu-tracer run`, asks of the devices in its scope.
struct Demand {
  Scope scope;
  Detail detail;
  uint32_t maxPendingZones;
  // A set of counters::Metric.
  uint32_t counters;
  uint64_t counterIntervalNs = 100'000'000;
};

// The tracer's state in one process. It is never destroyed, because the program may call Vulkan from any exit
// handler. The child of a fork starts a new one. Any thread.
class Runtime {
 public:
  // Where nobody asks for a limit: in `gpu-tracer run`, and on a device that nobody watches.
  static constexpr uint32_t kDefaultMaxPendingZones = 1 << 18;

  static Runtime& get();
  // false in the child of a fork, for the runtime of the parent: its locks and files are not the child's to
  // use.
  bool current() const;

  Stream& stream() { return stream_; }
  Names& names() { return names_; }
  QueueNames& queueNames() { return queueNames_; }
  void wakeCollector() { collector_.wake(); }

  // For devices, queues and sessions. Never 0.
  uint32_t newId() { return ++lastId_; }
  // The first of `count` ids for the program's zones, which are the odd numbers.
  uint64_t newZoneIds(uint64_t count) { return nextZoneId_.fetch_add(2 * count); }
  // A submission with more events than this is split into several records.
  size_t maxRecordBytes() const { return maxRecordBytes_; }

  // Whether the layer should trace new devices: someone in this process has wanted them.
  bool armed() const { return armed_; }
  void noteInstance() { instances_++; }
  void noteDevice(bool traced);
  // Work is submitted to a device that nobody watches. After the exit handler, the files say so.
  void noteUntracedSubmit();
  api::LayerActivity layerActivity() const { return {instances_, tracedDevices_, late_}; }

  // Adds or replaces the demand of a session.
  void demand(const Demand& demand);
  void withdraw(uint32_t session);
  std::optional<Scope> scopeOf(uint32_t session);
  Detail finestDetail();

  void addDevice(const std::shared_ptr<Device>& device);
  void removeDevice(const Device& device);
  std::vector<std::shared_ptr<Device>> devices(const Scope& scope);

  // The collector flushes the file for as long as someone else holds it, and it is finished at exit.
  void addFile(const std::shared_ptr<TraceFile>& file);
  void flushFiles();
  // Whether this process is writing a trace to that path.
  bool writesTo(const std::string& path);

  // Has the trace finished before the exit handlers that have been registered so far, such as a driver's.
  static void finishBeforeOtherExitHandlers();

 private:
  Runtime();

  void joinRun();
  void configureDevices();
  void configure(Device& device);
  std::vector<std::shared_ptr<TraceFile>> files();
  Collector::Outlook collectorPass();
  void finish();

  Stream stream_;
  Names names_{stream_};
  QueueNames queueNames_;
  Collector collector_{[this] { return collectorPass(); }, [this] { finish(); }};
  counters::Sampler sampler_{stream_, [this] { flushFiles(); }};
  std::atomic<uint32_t> lastId_{0};
  std::atomic<uint64_t> nextZoneId_{1};
  std::atomic<bool> armed_{false};
  std::atomic<bool> late_{false};
  std::atomic<uint32_t> instances_{0};
  std::atomic<uint32_t> tracedDevices_{0};
  std::atomic<bool> finished_{false};
  std::atomic<bool> submittedAfterFinish_{false};
  std::shared_ptr<TraceFile> runFile_;
  // Half of what a record can hold.
  size_t maxRecordBytes_ = size_t{8} << 20;
  // Of the collector's thread.
  bool leftRun_ = false;

  std::mutex mutex_;
  std::vector<Demand> demands_;
  // By id.
  std::map<uint32_t, std::shared_ptr<Device>> devices_;
  std::vector<std::weak_ptr<TraceFile>> files_;
};

}  // namespace gpu_tracer
