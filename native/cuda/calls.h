// The calls of CUDA's driver that the tracer watches. The runtime and libraries such as cuBLAS all go through
// these.

#pragma once

#include <string_view>

#include "cuda/cupti_api.h"
#include "trace/format.h"

namespace gpu_tracer::cuda {

// What a call puts into a stream.
// CUPTI has no record of kUnrecorded work.
enum class Launches : uint8_t { kNothing, kKernel, kCopy, kGraph, kUnrecorded };

// What else the tracer must know of a call. The first parameter of the last two is an executable graph, or
// points to the one that is made of the graph in the second.
enum class Effect : uint8_t { kNone, kMayEndContext, kCreatesCondition, kSwitchesNode, kInstantiates };

// Where a call has one of its parameters: the offset in CallData::parameters, or one of these two.
using Offset = int8_t;
constexpr Offset kAbsent = -1;
// The first parameter points to a CUlaunchConfig, which holds the stream.
constexpr Offset kInLaunchConfig = -2;
constexpr Offset kStreamInLaunchConfig = 32;

struct Call {
  // Null stands for the default stream.
  Handle streamOf(const void* parameters) const;
  // How much it allocates, or moves from or to the host; 0 if it does not say.
  uint64_t bytesOf(const void* parameters) const;
  // Whether CUPTI has a record for it, whatever it is given. A copy of no bytes has none.
  bool surelyHasRecord(const void* parameters) const;

  std::string_view name;
  Launches launches;
  Activity activity;
  Offset stream = kAbsent;
  // For a fill, the number of elements.
  Offset bytes = kAbsent;
  Effect effect = Effect::kNone;
};

// One of a call's first parameters, if those are all handles or pointers.
Handle handleAt(const void* parameters, size_t index);

// `name` is as CUPTI has it. Returns null for a call that is not watched.
const Call* findCall(std::string_view name);
// Whether this is the variant of a call in which each thread has its own default stream.
bool usesPerThreadStream(std::string_view name);
// Without the suffixes that a program never writes: "cuMemAlloc" for "cuMemAlloc_v2".
std::string_view plainName(std::string_view name);

}  // namespace gpu_tracer::cuda
