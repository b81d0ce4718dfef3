#pragma once

#include <deque>
#include <set>
#include <unordered_map>
#include <vector>

#include "trace/format.h"

namespace gpu_tracer {

// Keeps the records that others refer to: the process, its devices with their latest clock samples, queues,
// counters, threads, names, kernels and stack frames. A segment of a trace file repeats those that its own
// records need, and no others. So a reader can begin there, and the cost does not grow with the number of
// names and devices that the process has had.
//
// Owned by a ChunkWriter.
class SegmentDefinitions {
 public:
  // Appends the record to `out`, after any definitions that it needs and that this segment lacks. A name's
  // record is held back until a zone uses the name.
  void write(const uint8_t* record, Bytes& out);
  // Appends what each segment after the first starts with: the process, and its warnings.
  void startSegment(Bytes& out);
  // How many bytes this segment has spent on definitions that other records needed.
  size_t repeatedBytes() const { return repeatedBytes_; }

 private:
  struct Definition {
    Bytes record;
    // The last segment that holds it; 0 for none.
    uint64_t segment = 0;
    // For a queue or a counter, its device.
    uint64_t device = 0;
    // For a device, its latest clock samples.
    std::deque<Bytes> clocks;
  };
  using Table = std::unordered_map<uint64_t, Definition>;
  // A name, a kernel or a stack frame. These are numbered from 0 up, and are written only when a zone needs
  // them.
  struct Numbered {
    // A kernel may have several.
    Bytes records;
    uint64_t segment = 0;
    // A name's kernel, or a frame's caller.
    uint64_t needs = 0;
  };

  static Numbered& remember(std::vector<Numbered>& table, const uint8_t* record);
  // Returns the entry if this segment lacks it, and notes that it has it now.
  Numbered* claim(std::vector<Numbered>& table, uint64_t id) const;
  void define(Table& table, const uint8_t* record, Bytes& out);
  void needDevice(uint64_t id, Bytes& out);
  void needThread(uint64_t id, Bytes& out);
  // Repeats a queue or a counter, and its device, unless this segment has them.
  void need(Table& table, uint64_t id, Bytes& out);
  void needName(uint64_t id, Bytes& out);
  void needStack(uint64_t id, Bytes& out);
  void repeat(const Bytes& record, Bytes& out);

  uint64_t segment_ = 1;
  size_t repeatedBytes_ = 0;
  Bytes process_;
  std::set<Bytes> warnings_;
  size_t warningBytes_ = 0;
  Table devices_;
  Table queues_;
  Table counters_;
  Table threads_;
  // Indexed by id.
  std::vector<Numbered> names_;
  std::vector<Numbered> kernels_;
  std::vector<Numbered> frames_;
};

}  // namespace gpu_tracer
