#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "trace/format.h"
#include "vulkan/query_pools.h"

namespace gpu_tracer {

class Execution;

// A point in a recording: the index of one of its queries, or the reason why there is no query.
struct Timestamp {
  // In place of a query, this marks a deferred timestamp. The event takes the time of the next event that has
  // one.
  static constexpr uint32_t kNext = UINT32_MAX;

  static Timestamp untimed(DropReason reason) { return {0, reason}; }
  bool timed() const { return reason == DropReason::kNone; }

  uint32_t query = 0;
  DropReason reason = DropReason::kNone;
};

// Whether a recording's automatic zones are timed, when there is a budget for tracing.
struct Sampling {
  static constexpr uint32_t kCertain = 1'000'000;

  // The chance that it had of being chosen, in millionths.
  uint32_t chancePpm = kCertain;
  bool chosen = true;
  // It was not chosen, but some of its work is timed because that is rare.
  bool hasRareWork = false;
};

// The begin or the end of a zone. The decoder works out which begin an end belongs to, and what lies inside
// what, because that depends on the buffers that are submitted before and after this one.
struct Event {
  // These two tags are never written to a record. The first stands for running a secondary buffer. The second
  // is a timestamp that only gives earlier deferred events their time.
  static constexpr uint8_t kExecute = 0x80;
  static constexpr uint8_t kResolve = 0x81;
  // Nor is this one. It holds an attribute of the next event, with the key in `name`.
  static constexpr uint8_t kAttribute = 0x82;

  // The id of a program's zone, the packed group counts of a dispatch, 1 for a barrier zone whose work may
  // overlap, or where Recording::textOf() finds the text of a label that has no `name` yet.
  uint64_t value;
  uint32_t query;
  NameId name;
  uint8_t tag;
  DropReason reason;
};

// The queries and the events that the tracer has put into one recording of a command buffer.
//
//   renew(recording, pools, maxZones);                                  // the buffer begins
//   recording->begin(kind, name, recording->writeTimestamp(commands));
//   recording->end(kind, recording->writeTimestamp(commands));
//   Execution(recording);                                               // at each submit
//
// Shared by the command buffer and by each pending Execution, so the queries live as long as either needs
// them. Only the thread that records may change it, and nobody does once it is submitted.
class Recording {
 public:
  // The timestamps around and between pieces of work that might have overlapped without them.
  struct Overlap {
    uint32_t firstQuery;
    uint32_t lastQuery;
  };

  // Zones after the first `maxZones` should get no timestamps; see full().
  Recording(std::shared_ptr<QueryPools> pools, uint32_t maxZones);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  // Empties a recording that nobody else holds, and keeps its memory.
  void clear(uint32_t maxZones);

  struct Size {
    size_t events = 0;
    size_t textBytes = 0;
  };
  Size size() const { return {events_.size(), texts_.size()}; }
  void reserveRoom(Size size) {
    events_.reserve(size.events);
    texts_.reserve(size.textBytes);
  }

  // The program has named the queue that the buffer is for, so the queries come from that queue's pools from
  // now on. If it names several, the first counts: any query works on any queue.
  void useQueuePools(const std::shared_ptr<QueryPools>& pools) {
    if (!queuePools_ && pools != pools_) switchPools(pools);
  }

  // The buffer may be submitted while it still runs, so only the buffer itself can safely reset its queries.
  // From now on the recording uses only queries that resetAhead() has reset.
  void allowSimultaneousUse() { simultaneous_ = true; }
  // Makes sure that `count` more queries are reset, and returns whether it had to record a command for that.
  // Do not call it inside a render pass.
  bool resetAhead(VkCommandBuffer commands, uint32_t count);

  // Makes sure that there are queries for the next timestamp. Returns false if none can be had.
  bool reserve(uint32_t views = 1) { return views <= spare_ || addBlock(); }

  // Records a timestamp. Inside a multiview pass it takes a query for each view.
  Timestamp writeTimestamp(VkCommandBuffer commands, uint32_t views = 1) {
    if (!reserve(views))
      return Timestamp::untimed(simultaneous_ ? DropReason::kSimultaneous : DropReason::kNoResources);
    QueryRange& range = ranges_.back();
    // Both ends of a zone use bottom of pipe, which is the moment at which all earlier work has finished.
    writeTimestamp_(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, range.pool, range.first + range.count);
    range.count += views;
    spare_ -= views;
    queries_ += views;
    timestamps_++;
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
  // Copying the text takes less time than finding its name, which is left to the thread that encodes.
  void beginLabel(std::string_view text, Timestamp at) {
    const uint64_t place = (uint64_t{text.size() + 1} << kOffsetBits) | texts_.size();
    texts_.append(text);
    begin(Kind::kLabel, 0, at, place);
  }
  void end(Kind kind, Timestamp at, uint64_t value = 0) {
    add(static_cast<uint8_t>(static_cast<uint8_t>(kind) | kEventEnd), at, 0, value);
    beginsMinusEnds_--;
  }
  // Gives the next event an attribute.
  void addAttribute(AttributeKey key, uint64_t value) {
    add(Event::kAttribute, Timestamp::untimed(DropReason::kPlacement), static_cast<NameId>(key), value);
  }
  void rename(size_t event, NameId name) { events_[event].name = name; }
  void markOverlapping(size_t barrierZone) { events_[barrierZone].value = 1; }
  void addOverlap(Overlap overlap) { overlaps_.push_back(overlap); }
  void setSampling(Sampling sampling) { sampling_ = sampling; }
  // A library has made a label only because the tracer asked for it.
  void noteRequestedLabel() { requestedLabels_++; }
  void noteRareWork() { sampling_.hasRareWork = true; }
  // Returns how often it has been submitted, with this time. Any thread.
  uint32_t countSubmit() { return ++submits_; }
  // Gives the earlier events that have a deferred timestamp this one.
  void resolve(Timestamp at) { add(Event::kResolve, at); }
  void execute(std::shared_ptr<Recording> secondary);
  // Notes that its first timestamp comes before all its commands, and `last` after them.
  void enclose(Timestamp last) {
    resolve(last);
    closing_ = last;
  }
  // The timestamp that enclose() was given. If it is timed, a batch of this buffer alone needs no
  // TimestampPair.
  Timestamp closing() const { return closing_; }

  bool simultaneous() const { return simultaneous_; }
  // Whether the GPU copies each execution's results to a ResultBuffer. Otherwise the host reads the query
  // pools.
  bool copiesResults() const { return simultaneous_ || table().copiesAllResults; }
  bool full() const { return zones_ >= maxZones_; }
  uint32_t zones() const { return zones_; }
  // How many more zones begin in it than end.
  int32_t beginsMinusEnds() const { return beginsMinusEnds_; }
  uint32_t queries() const { return queries_; }
  uint32_t timestamps() const { return timestamps_; }
  uint32_t requestedLabels() const { return requestedLabels_; }
  static bool hasText(const Event& event) {
    return event.tag == static_cast<uint8_t>(Kind::kLabel) && event.value != 0;
  }
  std::string_view textOf(const Event& label) const {
    return {texts_.data() + (label.value & ((uint64_t{1} << kOffsetBits) - 1)),
            (label.value >> kOffsetBits) - 1};
  }
  Sampling sampling() const { return sampling_; }
  const std::vector<Overlap>& overlaps() const { return overlaps_; }
  const std::vector<Event>& events() const { return events_; }
  const std::vector<QueryRange>& ranges() const { return ranges_; }
  const std::vector<std::shared_ptr<Recording>>& secondaries() const { return secondaries_; }
  const DeviceTable& table() const { return pools_->table(); }

 private:
  friend class Execution;

  // The place of a text has its offset in this many bits, and above those its length plus 1.
  static constexpr int kOffsetBits = 48;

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
  // Any blocks after this many have been reset by resetAhead(), and are not in use yet.
  size_t usedBlocks_ = 0;
  // The queries in use, in order. Timestamp::query is an index into all of them together.
  std::vector<QueryRange> ranges_;
  std::vector<Event> events_;
  std::string texts_;
  std::vector<std::shared_ptr<Recording>> secondaries_;
  std::vector<Overlap> overlaps_;
  Sampling sampling_;
  std::atomic<uint32_t> submits_{0};
  Timestamp closing_ = Timestamp::untimed(DropReason::kPlacement);
  uint32_t spare_ = 0;
  uint32_t queries_ = 0;
  uint32_t timestamps_ = 0;
  uint32_t zones_ = 0;
  uint32_t requestedLabels_ = 0;
  uint32_t maxZones_;
  int32_t beginsMinusEnds_ = 0;
  bool simultaneous_ = false;

  // Guards `unread_`, which is the execution whose results are in the queries, or will be, and have not been
  // read.
  std::mutex executionMutex_;
  Execution* unread_ = nullptr;
};

// Makes `recording` an empty one. It reuses the object, unless a pending execution still holds it.
void renew(std::shared_ptr<Recording>& recording, const std::shared_ptr<QueryPools>& pools,
           uint32_t maxZones);

}  // namespace gpu_tracer
