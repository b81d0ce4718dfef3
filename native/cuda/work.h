#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "cuda/cupti_api.h"
#include "session/process_state.h"

namespace gpu_tracer::cuda {

// CUPTI maps the GPU's clock to the host's, which may put work some microseconds before its launch. Work that
// is off by more than this is on another clock altogether.
constexpr uint64_t kMostClockErrorNs = 10'000'000;

// One kernel, copy or fill that the GPU has run. A plain value.
struct Work {
  Kind kind;
  // For a copy from or to the host, kUpload or kReadback.
  Activity direction;
  NameId name;
  // On the host's clock. They are 0 if CUPTI has no times.
  uint64_t startNs;
  uint64_t endNs;
  // A kernel's packed grid, or the bytes of a copy or a fill.
  uint64_t size;
};

// What a record says of its kernel.
struct KernelRun {
  // Mangled. Equal names have one address here. It is null once there are too many.
  const std::string* name;
  const void* nameInCupti;
  uint32_t block[3];
  uint32_t registers;
  uint32_t staticSharedBytes;
  uint32_t dynamicSharedBytes;
  uint32_t localBytesPerThread;
};

// Work whose launch has not been found yet. A kernel has no name until then.
struct WorkRecord {
  Work work;
  // That of the call which launched it. The kernels in the body of a conditional node have 0.
  uint32_t correlation;
  uint32_t stream;
  // These three are only for a kernel.
  uint32_t graph = 0;
  bool isGraphNode = false;
  KernelRun kernel{};
  bool isEndMarker = false;
};

// There is no result for a kind of record that the tracer does not ask for. The record may be incomplete.
std::optional<uint32_t> correlationOf(RecordKind kind, const void* record);

// For one of the kinds that it asks for: whether the record has its last time, on the host's clock.
bool hasEnded(const RecordKind* record);

// Copies what the tracer needs out of CUPTI's records.
//
// Owned by the ActivityBuffers. One thread at a time.
class WorkReader {
 public:
  explicit WorkReader(ProcessState& process) : process_(process) {}

  // `record` points to the start of a record. There is no result for a kind that the tracer does not ask for.
  std::optional<WorkRecord> read(const RecordKind* record);

 private:
  WorkRecord readKernel(const KernelRecord& record);
  const std::string* intern(std::string_view name);

  ProcessState& process_;
  std::unordered_map<std::string_view, std::unique_ptr<const std::string>> names_;
};

}  // namespace gpu_tracer::cuda
