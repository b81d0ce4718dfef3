#pragma once

#include <optional>
#include <unordered_map>

#include "cuda/cupti_api.h"
#include "session/process_state.h"

namespace gpu_tracer::cuda {

// One kernel, copy or fill that the GPU has run. A plain value.
struct Work {
  // That of the call which launched it.
  uint32_t correlation;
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

// Turns CUPTI's records into Work, and publishes each kernel when it first meets it.
//
// Owned by the ActivityBuffers. One thread at a time.
class WorkReader {
 public:
  explicit WorkReader(ProcessState& process) : process_(process) {}

  // `record` points to the start of a record. There is no result for a kind that the tracer did not ask for.
  std::optional<Work> read(const RecordKind* record);

 private:
  struct KnownKernel {
    KernelId id;
    NameId name;
    uint32_t mostDynamicSharedBytes;
  };

  NameId nameOf(const KernelRecord& record);
  Work readCopy(const CopyRecord& record, uint32_t correlation);

  ProcessState& process_;
  // By identity.
  std::unordered_map<uint64_t, KnownKernel> kernels_;
};

}  // namespace gpu_tracer::cuda
