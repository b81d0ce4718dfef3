#pragma once

#include <deque>
#include <map>

#include "cuda/stream.h"

namespace gpu_tracer::cuda {

// Gives each of the program's streams its queue in the trace. A program may create streams without end. So
// those past the first 1,024 borrow a spare queue, which is theirs alone until their work has been published.
//
// Owned by the Profiler. One thread at a time.
class Streams {
 public:
  // CUPTI's ids of a context and of a stream in it.
  using Key = std::pair<uint32_t, uint32_t>;

  explicit Streams(ProcessState& process) : process_(process) {}

  // Null if it has none at the moment.
  Stream* find(Key key);
  Stream& add(Key key, Device& device);

 private:
  struct Spare {
    Spare(ProcessState& process, Device& device) : stream(process, device, "other streams") {}

    Stream stream;
    Key borrower;
  };

  static constexpr size_t kMaxOwnQueues = 1024;

  ProcessState& process_;
  std::map<Key, Stream> own_;
  std::deque<Spare> spares_;
  std::map<Key, Stream*> borrowed_;
};

}  // namespace gpu_tracer::cuda
