#pragma once

#include <memory>
#include <set>
#include <vector>

#include "session/addon_api.h"
#include "session/process_state.h"

namespace gpu_tracer {

// The native side of one tracer. It numbers the program's zones, keeps those that are open, and passes the
// rest to its source. api::Session says who may call what. It deletes itself in release().
class Session final : public api::Session {
 public:
  Session(ProcessState& process, const TraceRequest& request, std::unique_ptr<SourceConnection> source);

  // Returns the system's description of a failure, or an empty string.
  std::string openOutput(const std::string& path, std::string_view paths);

  uint32_t id() const override { return request_.scope.session; }
  uint32_t internName(const char* text, size_t length, const char* file, uint32_t line,
                      const char* function) override;
  void setDetail(uint32_t detail) override;
  api::Status beginZone(uint64_t commandBuffer, uint32_t name, uint32_t views, uint64_t queue,
                        uint64_t& zone) override;
  uint64_t beginWindow(uint32_t name, uint64_t parent, bool isScoped) override;
  void setSubmitter(uint64_t submitter) override;
  void noteEncodedWork(uint64_t window) override;
  api::Status endZone(uint64_t zone, uint64_t commandBuffer) override;
  const api::OpenZone* openZones(size_t& count) override;
  api::Status beforeSubmit(uint64_t queue, const uint64_t* commandBuffers, size_t count) override;
  void afterSubmit(bool submitted) override;
  void discard(uint64_t commandBuffer) override;
  void frame() override;
  void warnInOutput(const char* text) override;
  void* nativeHandle() override;
  void collect() override;
  uint64_t submitted() override;
  api::Status wait(uint64_t submitted, uint64_t timeoutNs, const std::atomic<bool>& cancel) override;
  uint64_t pendingZones() override;
  void close(bool deviceAlive) override;
  void release() override;

 private:
  // Past this many open zones, the older half is forgotten, because the program evidently never ends them.
  static constexpr size_t kMaxOpenZones = 1 << 17;

  struct Open {
    // With `commandBuffer` 0, it is a window.
    CommandZone zone;
    uint64_t firstSequence;
    NameId name;
    bool ended;
    bool encodedWork;
  };

  ~Session() = default;
  // Adds an open zone with a new id and this name.
  Open& addZone(uint32_t name);
  // Returns the end of `open_` if the zone is not open.
  std::vector<Open>::iterator findOpen(uint64_t zone);
  // Takes the ended zones out of `open_`.
  void compact();

  ProcessState& process_;
  TraceRequest request_;
  std::unique_ptr<SourceConnection> source_;
  std::shared_ptr<TraceFile> output_;
  bool closed_ = false;

  uint64_t nextZoneId_ = 0;
  uint64_t zoneIdsLeft_ = 0;
  // Oldest first. The zone that ends is nearly always the last, and is popped. Any other is only marked as
  // ended, and compact() removes those once they are half of the list.
  std::vector<Open> open_;
  size_t ended_ = 0;
  std::vector<api::OpenZone> listed_;

  // Each lost device fails only one wait, so that the session can still wait for the other devices.
  std::mutex lossMutex_;
  std::set<uint32_t> reportedLosses_;
};

}  // namespace gpu_tracer
