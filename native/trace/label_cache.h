#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <string_view>

#include "trace/format.h"

namespace gpu_tracer {

// Remembers the ids of labels. A program may begin a label for each dispatch, so finding one takes no lock
// and reads one cache line. Like a kernel, a label is known by its hash: the chance that two of 50,000 share
// these 60 bits is one in a billion.
//
// Owned by Names. Any thread.
class LabelCache {
 public:
  // Returns the id of the text. It calls `intern` for that if it does not have it.
  template <typename Intern>
  NameId get(std::string_view text, Intern intern) {
    const uint64_t hash = std::hash<std::string_view>()(text);
    Pair& pair = pairs_[hash % pairs_.size()];
    const uint64_t tag = hash & ~kIdMask;
    for (const std::atomic<uint64_t>& slot : pair.slots) {
      const uint64_t entry = slot.load(std::memory_order_acquire);
      if ((entry & ~kIdMask) == tag) return static_cast<NameId>(entry & kIdMask);
    }
    const NameId id = intern();
    pair.slots[1].store(pair.slots[0].exchange(tag | id));
    return id;
  }

 private:
  static constexpr uint64_t kIdMask = kMaxNames - 1;

  // Each slot holds the high bits of a hash, and in its low bits the id. The newer comes first.
  struct alignas(16) Pair {
    std::array<std::atomic<uint64_t>, 2> slots{};
  };

  std::array<Pair, 4096> pairs_{};
};

}  // namespace gpu_tracer
