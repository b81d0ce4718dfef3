// What the addon sees of the core library. The addon is loaded once for each JavaScript thread and each copy
// of the package, but a process has one core library. Each has its own C++ runtime, so only plain data and
// virtual calls cross between them.
//
//   factory = gpuTracerGetCore(kAbi);
//   session = factory->openSession(options, failure);
//   reader = factory->openReader(session->id(), zones, false);
//   session->beginZone(...); session->endZone(...);           // or beginWindow()
//   session->wait(session->submitted(), timeoutNs, cancel);   // or collect()
//   reader->read(bytes, capacity);
//   session->close(true); session->release(); reader->release();

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gpu_tracer::api {

// Two installed versions may meet in a process. Raise this with any change to this file or to the version of
// the trace format. A new record type or attribute needs no change, because an older decoder skips it.
constexpr uint32_t kAbi = 10;

// Mirrored in lib/sources/native/addon.ts.
enum class Status : uint8_t {
  kOk,
  kUnknownZone,
  kUnknownCommandBuffer,
  kUnknownQueue,
  kBufferInFlight,
  kTimeout,
  kCancelled,
  kDeviceLost,
  kNoLoader,
  kBadDevice,
  kBadFamily,
  kOutput,
  kOutputInUse,
  kClosed,
};

// The session copies all of it.
struct SessionOptions {
  uint32_t detail;
  uint32_t overheadPpm;  // 0 for no limit
  // If this is not 0, nobody has chosen that limit, and it begins no sooner than this long from now.
  uint64_t fullStartNs;
  uint32_t maxPendingZones;
  uint32_t counters;   // a set of counters::Metric
  const char* output;  // may be empty
  const char* paths;   // how the output shortens them; see FileForm

  // The name of a Source, and that source's own options or null.
  const char* source;
  const void* sourceOptions;
};

struct Failure {
  Status status;
  char cause[512];
};

struct OpenZone {
  uint64_t id;
  uint32_t name;
};

// What a source has seen in this process. It explains a trace with nothing in it.
struct SourceActivity {
  // How often the program has initialized the API.
  uint32_t instances;
  uint32_t devices;
  // The API was in use before anything asked for it to be traced, so some devices may be missed.
  bool late;
};

// native/trace/host_spans.h says what the members mean.
struct HostSpan {
  uint32_t name;
  uint32_t activity;
  uint64_t startNs;
  uint64_t endNs;
  uint64_t bytes;
  uint32_t stack;
  uint32_t line;
  bool isAsync;
  uint64_t window;
  const char* attributes;
  size_t attributeBytes;
};

// The records for one session, kept until they are read. Owned by whoever opened it; one thread at a time.
class RecordReader {
 public:
  // Returns how many bytes are waiting. If they fit, it moves them to `into`.
  virtual size_t read(uint8_t* into, size_t capacity) = 0;
  virtual void release() = 0;

 protected:
  ~RecordReader() = default;
};

// The native side of one tracer. Owned by whoever opened it, and called from that thread alone, except
// wait().
class Session {
 public:
  virtual uint32_t id() const = 0;
  // Returns the id of a zone name at a source location. It copies the strings.
  virtual uint32_t internName(const char* text, size_t length, const char* file, uint32_t line,
                              const char* function) = 0;
  virtual void setDetail(uint32_t detail) = 0;

  // Begins a zone in a command buffer, and sets `zone` to its id. `queue` may be 0.
  virtual Status beginZone(uint64_t commandBuffer, uint32_t name, uint32_t views, uint64_t queue,
                           uint64_t& zone) = 0;
  // `isScoped`: only the code in the async context of one call is inside it.
  virtual uint64_t beginWindow(uint32_t name, uint64_t parent, bool isScoped) = 0;
  // Says who makes the submissions from now on: 1 more than the id of the innermost scoped window that the
  // code is in, 1 for none of them, or 0 if that is unknown.
  virtual void setSubmitter(uint64_t submitter) = 0;
  // WebGPU work has been encoded inside this open window.
  virtual void noteEncodedWork(uint64_t window) = 0;
  // Ends a zone or a window. With `commandBuffer` 0, a zone ends in the buffer where it began.
  virtual Status endZone(uint64_t zone, uint64_t commandBuffer) = 0;
  // The zones and windows that have not ended. The list is valid until the next call.
  virtual const OpenZone* openZones(size_t& count) = 0;

  // These two go around the program's own submit. afterSubmit() follows exactly when this returns kOk.
  virtual Status beforeSubmit(uint64_t queue, const uint64_t* commandBuffers, size_t count) = 0;
  virtual void afterSubmit(bool submitted) = 0;
  virtual void discard(uint64_t commandBuffer) = 0;
  virtual void frame() = 0;
  // Puts a warning into the session's output, if it has one.
  virtual void warnInOutput(const char* text) = 0;
  // The GpuTracer* of native/include/gpu_tracer.h, which outlives the session.
  virtual void* nativeHandle() = 0;

  // Publishes the work that has finished. It never waits for the GPU.
  virtual void collect() = 0;
  // Returns a number that stands for all the work submitted so far, to pass to wait().
  virtual uint64_t submitted() = 0;
  // Waits for that work, collects it, and writes the output. Any thread may call it.
  virtual Status wait(uint64_t submitted, uint64_t timeoutNs, const std::atomic<bool>& cancel) = 0;
  virtual uint64_t pendingZones() = 0;

  // Ends tracing. With `deviceAlive` false, the caller's device may be gone, and is not touched again.
  virtual void close(bool deviceAlive) = 0;
  virtual void release() = 0;

 protected:
  ~Session() = default;
};

// Puts a label around each dispatch of a model whose library says only afterwards, in a profile of its first
// runs, what they were. A later run gets the labels of a profiled one that had the same kernels in the same
// order. It lives as long as the process. Any thread.
//
//   model = addModel();
//   beginRun(model); endRun();                   // around each run, on its thread
//   kernelsOf(model, i); labelRun(model, i);     // for each run so far, when the profile has been read
//   endProfile(model);                           // until then, the zones of its runs are held back
class ModelRuns {
 public:
  virtual uint32_t addModel() = 0;
  virtual void removeModel(uint32_t model) = 0;
  // What the calling thread submits between these two is the run's.
  virtual void beginRun(uint32_t model) = 0;
  virtual void endRun() = 0;
  // Returns how many of a profiled run's dispatches have been collected, and gives the names that fit.
  virtual size_t kernelsOf(uint32_t model, size_t run, uint32_t* into, size_t capacity) = 0;
  // `labels` come from internLabel(), one for each kernel. With `repeats`, later runs may get them too.
  virtual void labelRun(uint32_t model, size_t run, const uint32_t* labels, size_t count, bool repeats) = 0;
  // `warning` is given once a run has no labels, unless it is empty.
  virtual void endProfile(uint32_t model, const char* warning) = 0;

 protected:
  ~ModelRuns() = default;
};

// Knows which threads call the methods of one other Node addon, also those that have no tracer. Any thread.
class AddonCallers {
 public:
  // Takes the path of the loaded addon. Returns false if it cannot be watched, as anywhere but on Linux.
  // `mayBeInUse`: another thread may be inside a call, which is missed unless the addon is watched already.
  virtual bool watch(const char* path, bool mayBeInUse) = 0;
  // Returns whether no other living thread has called it. If so, any that does waits until endAlone().
  virtual bool beginAlone() = 0;
  virtual void endAlone() = 0;

 protected:
  ~AddonCallers() = default;
};

// Lives as long as the process. Any thread.
class SessionFactory {
 public:
  // Returns null and fills `failure` if it cannot.
  virtual Session* openSession(const SessionOptions& options, Failure& failure) = 0;
  // The reader keeps at least the newest `zones` while nobody reads. Returns null if there is no such
  // session. With `wantsHostEvents` it also gets host spans, and samples of the memory in use.
  virtual RecordReader* openReader(uint32_t session, uint32_t zones, bool wantsHostEvents) = 0;
  virtual SourceActivity activityOf(const char* source) = 0;
  // The finest detail that any tracer in this process, or the `gpu-tracer run` around it, has asked for.
  virtual uint32_t finestDetail() = 0;

  // The program has a device that no source traces.
  virtual void noteUntracedDevice() = 0;
  // While this is on, the layer leaves alone the devices that the calling thread creates.
  virtual void skipNewDevices(bool skips) = 0;

  // Warns every reader of the process, now and later, unless that text has been given before.
  virtual void warnOnce(const char* text) = 0;
  // Publishes the work that has finished on the automatic devices. It never waits for the GPU.
  virtual void collect() = 0;
  virtual ModelRuns& modelRuns() = 0;
  virtual AddonCallers& addonCallers() = 0;

  // The rest serve the wrapper of WebGPU, which may work without a session. They copy their strings, and
  // return numbers for its markers; 0 if there are too many.
  virtual uint32_t internLabel(const char* text) = 0;
  virtual uint32_t addStackFrame(uint32_t caller, const char* function, const char* file, uint32_t line,
                                 uint32_t column) = 0;
  // The arguments are the members of a WebGpuPipeline.
  virtual uint32_t internPipeline(const char* name, const char* identity, const char* entryPoint,
                                  const char* wgsl) = 0;

  // These record what the calling JavaScript thread does. The first returns the time, or 0 if nobody wants
  // spans.
  virtual uint64_t startHostSpan() = 0;
  virtual void addHostSpan(const HostSpan& span) = 0;
  virtual void nameThisThread(const char* name) = 0;
  // Adds to the host time that tracing is said to have cost.
  virtual void addTracingTime(uint64_t ns) = 0;

 protected:
  ~SessionFactory() = default;
};

// The library's entry point for the addon. It returns null for any other ABI than its own.
using GetCore = SessionFactory* (*)(uint32_t abi);
constexpr const char* kGetCoreSymbol = "gpuTracerGetCore";

}  // namespace gpu_tracer::api
