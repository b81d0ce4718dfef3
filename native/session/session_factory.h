#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "session/source.h"

namespace gpu_tracer {

// Opens sessions and their readers for the addon. A process has one, which is never destroyed. Any thread.
class SessionFactory final : public api::SessionFactory {
 public:
  explicit SessionFactory(std::vector<Source*> sources) : sources_(std::move(sources)) {}

  api::Session* openSession(const api::SessionOptions& options, api::Failure& failure) override;
  api::RecordReader* openReader(uint32_t session, uint32_t zones, bool wantsHostEvents) override;
  api::SourceActivity activityOf(const char* source) override;
  uint32_t finestDetail() override;
  void noteUntracedDevice() override;
  void skipNewDevices(bool skips) override;
  void warnOnce(const char* text) override;
  void collect() override;
  api::ModelRuns& modelRuns() override;
  api::AddonCallers& addonCallers() override;
  uint32_t internLabel(const char* text) override;
  uint32_t addStackFrame(uint32_t caller, const char* function, const char* file, uint32_t line,
                         uint32_t column) override;
  uint32_t internPipeline(const char* name, const char* identity, const char* entryPoint,
                          const char* wgsl) override;
  uint64_t startHostSpan() override;
  void addHostSpan(const api::HostSpan& span) override;
  void nameThisThread(const char* name) override;
  void addTracingTime(uint64_t ns) override;

 private:
  // Null if there is none of that name.
  Source* findSource(std::string_view name) const;

  const std::vector<Source*> sources_;
  // Held while a session opens, so that two cannot both find their output unused.
  std::mutex mutex_;
};

}  // namespace gpu_tracer
