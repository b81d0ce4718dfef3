#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "trace/format.h"
#include "vulkan/query_pools.h"

namespace gpu_tracer {

class Execution;

// A moment in a recording: one of its queries, or the reason why there is none.
struct Timestamp {
  // In place of a query: the moment of the next event, for where a timestamp is not yet known to be allowed.
  static constexpr uint32_t kNext = UINT32_MAX;

  static Timestamp untimed(DropReason reason) { return {0, reason}; }
  bool timed() const { return reason == DropReason::kNone; }

  uint32_t query = 0;
  DropReason reason = DropReason::kNone;
};

// A zone begins or ends. Which begin an end belongs to, and what lies inside what, is left to the decoder:
// that depends on the buffers that are submitted before and after this one.
struct Event {
  // Tags that never reach the stream. The first runs a secondary buffer; the second is a moment alone.
  static constexpr uint8_t kExecute = 0x80;
  static constexpr uint8_t kResolve = 0x81;

  // The id of a program's zone, or the packed group counts of a dispatch.
  uint64_t value;
  uint32_t query;
  NameId name;
  uint8_t tag;
  DropReason reason;
};

// What one recording of a command buffer holds of ours: its queries and its events.
//
// Shared by the command buffer and by each run in flight, so the queries outlive both. Only the thread that
// records may change it, and nobody does once it is submitted.
class Recording {
 public:
  // Zones after the first `maxZones` should get no timestamps; see full().
  Recording(std::shared_ptr<QueryPools> pools, uint32_t maxZones);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  // Empties a recording that nobody else holds, and keeps its memory.
  void clear(uint32_t maxZones);

  // The program has named the queue that the buffer is for, so the queries come from that queue's pools from
  // now on. If it names several, the first counts: any query works on any queue.
  void useQueuePools(const std::shared_ptr<QueryPools>& pools) {
    if (!queuePools_ && pools != pools_) switchPools(pools);
  }

  // The buffer may be submitted while it still runs, so nobody else can tell when its queries may be reset.
  // From now on the recording has only the queries that resetAhead() has reset in the buffer itself.
  void allowSimultaneousUse() { simultaneous_ = true; }
  // Makes sure of `count` more queries. Returns whether that took a command. Not inside a render pass.
  bool resetAhead(VkCommandBuffer commands, uint32_t count);

  // Whether there is a query for the next timestamp.
  bool reserve(uint32_t views = 1) { return views <= spare_ || addBlock(); }

  // Records a timestamp. Inside a multiview pass it takes a query for each view.
  Timestamp writeTimestamp(VkCommandBuffer commands, uint32_t views = 1) {
    if (!reserve(views))
      return Timestamp::untimed(simultaneous_ ? DropReason::kSimultaneous : DropReason::kNoResources);
    QueryRange& range = ranges_.back();
    // Bottom of pipe for both ends of a zone: the moment at which everything before it has finished.
    writeTimestamp_(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, range.pool, range.first + range.count);
    range.count += views;
    spare_ -= views;
    queries_ += views;
    return {queries_ - views};
  }

  // Returns the event's index, for rename().
  size_t begin(Kind kind, NameId name, Timestamp at, uint64_t value = 0) {
    const bool hasGroups = kind == Kind::kDispatch && value != 0;
    const auto tag = static_cast<uint8_t>(static_cast<uint8_t>(kind) | (hasGroups ? kEventGroups : 0));
    add(tag, at, name, value);
    zones_++;
    beginsMinusEnds_++;
    return events_.size() - 1;
  }
  void end(Kind kind, Timestamp at, uint64_t value = 0) {
    add(static_cast<uint8_t>(static_cast<uint8_t>(kind) | kEventEnd), at, 0, value);
    beginsMinusEnds_--;
  }
  void rename(size_t event, NameId name) { events_[event].name = name; }
  // Gives the events at Stamp::kNext their moment.
  void resolve(Timestamp at) { add(Event::kResolve, at); }
  void execute(std::shared_ptr<Recording> secondary);
  // Says that its first timestamp comes before all its commands, and `last` after them.
  void enclose(Timestamp last) {
    resolve(last);
    closing_ = last;
  }
  // Timed if it has been enclosed. A submission of this buffer alone then needs no bracket.
  Timestamp closing() const { return closing_; }

  bool simultaneous() const { return simultaneous_; }
  // Whether the GPU copies each run's results to a ResultBuffer. Otherwise the host reads the queries.
  bool copiesResults() const { return simultaneous_ || table().copiesAllResults; }
  bool full() const { return zones_ >= maxZones_; }
  uint32_t zones() const { return zones_; }
  // Begins less ends.
  int32_t beginsMinusEnds() const { return beginsMinusEnds_; }
  uint32_t queries() const { return queries_; }
  const std::vector<Event>& events() const { return events_; }
  const std::vector<QueryRange>& ranges() const { return ranges_; }
  const std::vector<std::shared_ptr<Recording>>& secondaries() const { return secondaries_; }
  const DeviceTable& table() const { return pools_->table(); }

 private:
  friend class Execution;

  // Filled in place: copying a structure that was just built field by field stalls the processor.
  void add(uint8_t tag, Timestamp at, NameId name = 0, uint64_t value = 0) {
    Event& event = events_.emplace_back();
    event.value = value;
    event.query = at.query;
    event.name = name;
    event.tag = tag;
    event.reason = at.reason;
  }
  void switchPools(const std::shared_ptr<QueryPools>& pools);
  bool acquireBlock();
  bool addBlock();

  // The pools that it starts with, and those of its queue once that is named.
  std::shared_ptr<QueryPools> pools_;
  std::shared_ptr<QueryPools> queuePools_;
  PFN_vkCmdWriteTimestamp writeTimestamp_;
  std::vector<QueryRange> blocks_;
  // The blocks from this index on belong to `queuePools_`, if there are such pools.
  size_t firstQueueBlock_ = 0;
  // The blocks after this many are reset, and not yet in use.
  size_t usedBlocks_ = 0;
  // The queries in use, in order. Stamp::query counts through them.
  std::vector<QueryRange> ranges_;
  std::vector<Event> events_;
  std::vector<std::shared_ptr<Recording>> secondaries_;
  Timestamp closing_ = Timestamp::untimed(DropReason::kPlacement);
  uint32_t spare_ = 0;
  uint32_t queries_ = 0;
  uint32_t zones_ = 0;
  uint32_t maxZones_;
  int32_t beginsMinusEnds_ = 0;
  bool simultaneous_ = false;

  // The run whose results the queries hold, or will, until they have been read.
  std::mutex executionMutex_;
  Execution* unread_ = nullptr;
};

// Makes `recording` an empty one, reusing it if no run in flight still holds it.
void renew(std::shared_ptr<Recording>& recording, const std::shared_ptr<QueryPools>& pools,
           uint32_t maxZones);

}  // namespace gpu_tracer
