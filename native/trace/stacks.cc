#include "trace/stacks.h"

#include <string>
#include <utility>

namespace gpu_tracer {

uint32_t Stacks::add(uint32_t caller, const SourceLocation& place, uint32_t column) {
  const std::lock_guard lock(mutex_);
  Bytes record;
  if (count_ < kMaxFrames) {
    RecordWriter(record, RecordType::kStackFrame)
        .number(count_ + 1)
        .number(caller)
        .text(place.function)
        .text(place.file)
        .number(place.line)
        .number(column);
    bus_.define({}, record);
    return ++count_;
  }
  if (!std::exchange(warned_, true)) {
    bus_.warn({},
              "The program's stacks have more than " + std::to_string(kMaxFrames) +
                  " different frames, so work with a new stack is recorded without it. Trace a shorter run.");
  }
  return 0;
}

}  // namespace gpu_tracer
