// Carries the records of a process from the sources, which write them, to the tracers and trace files, which
// read them.
//
// A source:
//   bus.define(origin, deviceAndQueueRecords);                       // once
//   numbering = bus.numberSubmissions(origin, queue, count);         // at each submit
//   if (bus.wantsSubmissions(origin, submitNs)) ...encode...         // when the work has finished
//   bus.publishSubmissions(origin, submitNs, records, zoneCount);
//   bus.forgetDevice(device);                                        // when the device is gone
//
// A reader:
//   buffer = bus.addReader(scope, zones);
//   buffer->take(bytes);                                             // as often as it likes

#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "trace/reader_buffer.h"
#include "trace/record_writer.h"
#include "trace/scope.h"
#include "trace/time_filter.h"

namespace gpu_tracer {

// Hands each record to the readers that want it, and keeps the definitions for readers that come later. It
// also numbers the submissions of the process, so that windows and frames can tell which are theirs.
//
// Owned by the ProcessState. Any thread. While it holds its lock, it takes no other but a ReaderBuffer's.
class RecordBus {
 public:
  RecordBus();

  // The buffer starts with the definitions in its scope, and gets records until its caller lets go of it. It
  // keeps at least the newest `zones`. `filter` may be null. Only a reader that `wantsHostEvents` gets those
  // of publishHostEvent().
  std::shared_ptr<ReaderBuffer> addReader(Scope scope, uint32_t zones, bool wantsHostEvents,
                                          std::shared_ptr<TimeFilter> filter = {});

  // Publishes records that later ones refer to, and keeps them for new readers until forgetDevice().
  void define(const Origin& origin, const Bytes& records);
  // Publishes a clock sample, and keeps the device's latest few for new readers.
  void publishClock(const Origin& origin, const Bytes& record);
  void warn(const Origin& origin, std::string_view text);
  // A warning that also tells readers that the origin's device is lost.
  void warnOfLoss(const Origin& origin, std::string_view text);
  // Warns the whole process, and readers that come later, unless that text has been given before.
  void warnOnce(std::string_view text);
  void forgetDevice(uint32_t device);

  struct Numbering {
    // The sequence number of the first submission.
    uint64_t first;
    // A window is open around the submissions, so it needs their start and end times.
    bool inWindow;
  };
  // Gives sequence numbers to `count` submissions that are about to go to a queue.
  Numbering numberSubmissions(const Origin& origin, uint32_t queue, size_t count);
  // The sequence number that the next submission will get.
  uint64_t nextSequence();
  // Whether any reader's TimeFilter lets work through that was submitted at this time. If none does, there is
  // no need to encode it, and publishSubmissions() can be given no records.
  bool wantsSubmissions(const Origin& origin, uint64_t submitNs);
  void publishSubmissions(const Origin& origin, uint64_t submitNs, const Bytes& records, uint32_t zones);
  void publishQueueLabels(const Origin& origin, const Bytes& records);
  // For other records of something that happened at a host time, such as counter samples.
  void publishAt(const Origin& origin, uint64_t hostNs, const Bytes& records);
  // For host spans, and for samples of the memory that the process has allocated.
  void publishHostEvent(const Origin& origin, uint64_t startNs, uint64_t endNs, const Bytes& records);
  // Whether any reader has ever wanted those.
  bool hasHostReader() const { return hasHostReader_.load(std::memory_order_relaxed); }

  // Returns the sequence number of the window's first submission, for endWindow().
  uint64_t beginWindow(const Scope& scope, uint64_t id, uint64_t parent, uint32_t name, bool isScoped);
  // `encodedWork`: WebGPU work was encoded inside it, and is marked as the window's wherever it is submitted.
  void endWindow(const Scope& scope, uint64_t id, uint64_t firstSequence, bool encodedWork);
  // api::Session::setSubmitter() says what the number means.
  void setSubmitter(const Scope& scope, uint64_t submitter);
  bool isWindowOpen(uint32_t session, uint64_t id);
  // Whether work that is being submitted must say whose it is, given that it was encoded in this many of the
  // session's open windows.
  bool needsOwner(uint32_t session, size_t openOwners);
  // From now on a window without submissions has no time, and not a time of 0.
  void noteUntracedDevice() { hasUntracedDevice_ = true; }
  void markFrame(const Origin& origin, FrameSource source);
  // Forgets a session, and the windows that it leaves open.
  void endSession(const Scope& scope);

 private:
  struct Reader {
    Scope scope;
    std::weak_ptr<ReaderBuffer> buffer;
    std::shared_ptr<TimeFilter> filter;
    bool wantsHostEvents;
  };
  // What a new reader gets of one device.
  struct Remembered {
    Origin origin;
    Bytes definitions;
    std::deque<Bytes> clocks;
  };
  struct QueueUse {
    Origin origin;
    uint32_t queue;
  };
  struct OpenWindows {
    Scope scope;
    std::set<uint64_t> ids;
    bool hasSubmitter;
  };

  // Calls `visit(buffer, filter)` for each reader whose scope includes the origin.
  template <typename Visit>
  void forEachReader(const Origin& origin, Visit visit);
  // Writes to each of those readers, unless it has a filter for which `accepts(filter)` is false.
  template <typename Accepts>
  void sendIf(const Origin& origin, const Bytes& records, uint32_t zones, Accepts accepts);
  void send(const Origin& origin, const Bytes& records);
  Remembered& rememberedOf(const Origin& origin);
  // Null if the session has none.
  OpenWindows* windowsOf(uint32_t session);
  // Forgets one window of a session, or with `id` 0 all of them.
  void closeWindows(const Scope& scope, uint64_t id);

  std::mutex mutex_;
  std::vector<Reader> readers_;
  std::atomic<bool> hasFilter_{false};
  std::atomic<bool> hasHostReader_{false};
  std::atomic<bool> hasUntracedDevice_{false};
  // By device. The definitions of the whole process have device 0, and so come first.
  std::map<uint32_t, Remembered> remembered_;
  // The queues that have had work inside the open windows, keyed by the sequence number of their last
  // submission.
  std::map<uint64_t, QueueUse> queueUses_;
  // That key, by queue.
  std::map<uint32_t, uint64_t> lastSequences_;
  std::vector<OpenWindows> windows_;
  std::set<std::string, std::less<>> warnings_;
  uint64_t sequence_ = 0;
  Bytes scratch_;
};

}  // namespace gpu_tracer
