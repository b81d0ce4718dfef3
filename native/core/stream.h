#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/feed.h"

namespace gpu_tracer {

// The one stream of records in a process. It hands each to the feeds that want it, remembers definitions for
// feeds that come later, and numbers submissions so that windows and frames know which are theirs.
//
// Owned by the runtime. Any thread. Its lock is the innermost but for the feeds'.
class Stream {
 public:
  Stream();

  // The feed starts with the definitions in its scope. It stays until its other owners let go.
  std::shared_ptr<Feed> openFeed(Scope scope, uint32_t zones);

  void publish(const Topic& topic, const Bytes& records, uint32_t zones = 0);
  // Publishes, and remembers until forgetDevice().
  void define(const Topic& topic, const Bytes& records);
  // Publishes a clock sample, and remembers the device's latest.
  void publishClock(const Topic& topic, const Bytes& record);
  void warn(const Topic& topic, std::string_view text);
  void forgetDevice(uint32_t device);

  struct Numbering {
    uint64_t first;
    bool inWindow;
  };
  // Numbers `count` submissions to a queue.
  Numbering number(const Topic& topic, uint32_t queue, size_t count);
  // The number that the next submission will get.
  uint64_t nextSequence();

  // Returns the window's first sequence number, for endWindow().
  uint64_t beginWindow(const Scope& scope, uint64_t id, uint64_t parent, uint32_t name);
  void endWindow(const Scope& scope, uint64_t id, uint64_t firstSequence);
  // Forgets a session, and the windows that it leaves open.
  void endSession(const Scope& scope);
  void frame(const Topic& topic);

 private:
  struct Remembered {
    Topic topic;
    Bytes definitions;
    std::deque<Bytes> clocks;
  };
  struct QueueUse {
    Topic topic;
    uint32_t queue;
  };
  struct OpenWindows {
    Scope scope;
    size_t count;
  };

  // Calls `visit` for each feed that wants the topic.
  template <typename Visit>
  void forEachFeed(const Topic& topic, Visit visit);
  void send(const Topic& topic, const Bytes& records, uint32_t zones);
  Remembered& rememberedOf(const Topic& topic);
  void closeWindows(const Scope& scope, size_t count);

  std::mutex mutex_;
  std::vector<std::weak_ptr<Feed>> feeds_;
  // By device, so that what belongs to none comes first.
  std::map<uint32_t, Remembered> remembered_;
  // The queues that have had work inside the open windows, by the number of their last submission; and that
  // number by queue.
  std::map<uint64_t, QueueUse> queueUses_;
  std::map<uint32_t, uint64_t> lastSequences_;
  std::vector<OpenWindows> windows_;
  uint64_t sequence_ = 0;
  Bytes scratch_;
};

}  // namespace gpu_tracer
