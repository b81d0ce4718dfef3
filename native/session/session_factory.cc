#include "session/session_factory.h"

#include <cstring>
#include <utility>

#include "session/addon_callers.h"
#include "session/session.h"

namespace gpu_tracer {
namespace {

class BufferReader final : public api::RecordReader {
 public:
  explicit BufferReader(std::shared_ptr<ReaderBuffer> buffer) : buffer_(std::move(buffer)) {}

  size_t read(uint8_t* into, size_t capacity) override {
    // If the last call's records did not fit, return exactly those again. The caller has made room for that
    // many.
    if (taken_.empty()) buffer_->take(taken_);
    const size_t size = taken_.size();
    if (size > 0 && size <= capacity) {
      std::memcpy(into, taken_.data(), size);
      taken_.clear();
    }
    return size;
  }
  void release() override { delete this; }

 private:
  ~BufferReader() = default;

  std::shared_ptr<ReaderBuffer> buffer_;
  Bytes taken_;
};

}  // namespace

api::Session* SessionFactory::openSession(const api::SessionOptions& options, api::Failure& failure) {
  ProcessState& process = ProcessState::get();
  const std::lock_guard lock(mutex_);
  // Two tracers of one process would each write the same zones to the file.
  if (*options.output != '\0' && process.writesTo(options.output))
    return fail(failure, api::Status::kOutputInUse);
  Source* const source = findSource(options.source);
  if (source == nullptr) return fail(failure, api::Status::kBadDevice);
  std::unique_ptr<SourceConnection> connection = source->connect(process, options.sourceOptions, failure);
  if (!connection) return nullptr;

  const Scope scope{process.newId(), connection->device()};
  // A session that was handed its device times only the program's own zones.
  const Detail detail = scope.device == 0 ? static_cast<Detail>(options.detail) : Detail::kZones;
  // Publish the work that has already finished, so that the new session does not get it.
  for (const auto& device : process.devices(scope)) device->collect();
  if (scope.device == 0) process.modelRuns().release();
  TraceRequest request{scope, detail, options.maxPendingZones, options.counters};
  request.overhead = {options.overheadPpm, options.fullStartNs != 0,
                      platform::hostNs() + options.fullStartNs};
  auto* session = new Session(process, request, std::move(connection));
  const std::string cause = *options.output != '\0' ? session->openOutput(options.output, options.paths) : "";
  if (!cause.empty()) {
    session->release();
    return fail(failure, api::Status::kOutput, cause);
  }
  if (scope.device == 0) {
    for (Source* each : sources_) each->onAutomaticSession(process);
  }
  return session;
}

api::RecordReader* SessionFactory::openReader(uint32_t session, uint32_t zones, bool wantsHostEvents) {
  ProcessState& process = ProcessState::get();
  const std::optional<Scope> scope = process.scopeOf(session);
  return scope ? new BufferReader(process.bus().addReader(*scope, zones, wantsHostEvents)) : nullptr;
}

api::SourceActivity SessionFactory::activityOf(const char* source) {
  const Source* const found = findSource(source);
  return found != nullptr ? found->activity() : api::SourceActivity{};
}

uint32_t SessionFactory::finestDetail() { return static_cast<uint32_t>(ProcessState::get().finestDetail()); }

void SessionFactory::noteUntracedDevice() { ProcessState::get().bus().noteUntracedDevice(); }

void SessionFactory::skipNewDevices(bool skips) { ProcessState::skipNewDevices(skips); }

void SessionFactory::warnOnce(const char* text) { ProcessState::get().bus().warnOnce(text); }

void SessionFactory::collect() {
  for (const auto& device : ProcessState::get().devices({})) {
    if (device->origin().automatic) device->collect();
  }
}

api::ModelRuns& SessionFactory::modelRuns() { return ProcessState::get().modelRuns(); }

api::AddonCallers& SessionFactory::addonCallers() { return gpu_tracer::addonCallers(); }

uint32_t SessionFactory::internLabel(const char* text) {
  return ProcessState::get().names().internLabel(text);
}

uint32_t SessionFactory::addStackFrame(uint32_t caller, const char* function, const char* file, uint32_t line,
                                       uint32_t column) {
  return ProcessState::get().stacks().add(caller, {file, line, function}, column);
}

void SessionFactory::addTracingTime(uint64_t ns) { ProcessState::get().addHostNs(ns); }

uint32_t SessionFactory::internPipeline(const char* name, const char* identity, const char* entryPoint,
                                        const char* wgsl) {
  return ProcessState::get().webGpuPipelines().intern({name, identity, entryPoint, wgsl});
}

uint64_t SessionFactory::startHostSpan() { return ProcessState::get().hostSpans().start(); }

void SessionFactory::addHostSpan(const api::HostSpan& span) {
  ProcessState& process = ProcessState::get();
  if (!process.names().has(span.name) || !process.stacks().has(span.stack)) return;
  HostSpan own{static_cast<NameId>(span.name),
               static_cast<Activity>(span.activity),
               span.startNs,
               span.endNs,
               span.bytes,
               span.stack,
               span.line,
               span.isAsync,
               span.window};
  own.attributes = {span.attributes, span.attributeBytes};
  process.hostSpans().publish({}, own);
}

void SessionFactory::nameThisThread(const char* name) {
  ProcessState::get().hostSpans().nameThisThread(name);
}

Source* SessionFactory::findSource(std::string_view name) const {
  for (Source* source : sources_) {
    if (source->name() == name) return source;
  }
  return nullptr;
}

}  // namespace gpu_tracer
