#include "cuda/work.h"

#include <cstring>

#include "cuda/end_markers.h"
#include "trace/submission_writer.h"

namespace gpu_tracer::cuda {
namespace {

// These are the names that NVIDIA's own tools use.
const char* copyName(const CopyRecord& record) {
  if (record.kind == RecordKind::kFill) return "Memset";
  switch (record.copyKind) {
    case CopyKind::kHostToDevice:
    case CopyKind::kHostToArray:
      return record.from == MemoryKind::kPageable ? "Memcpy HtoD (pageable)" : "Memcpy HtoD";
    case CopyKind::kDeviceToHost:
    case CopyKind::kArrayToHost:
      return record.to == MemoryKind::kPageable ? "Memcpy DtoH (pageable)" : "Memcpy DtoH";
    case CopyKind::kHostToHost:
      return "Memcpy HtoH";
    case CopyKind::kPeerToPeer:
      return "Memcpy PtoP";
  }
  return "Memcpy DtoD";
}

Activity directionOf(const CopyRecord& record) {
  const auto is = [&](CopyKind kind) { return record.kind != RecordKind::kFill && record.copyKind == kind; };
  if (is(CopyKind::kHostToDevice) || is(CopyKind::kHostToArray)) return Activity::kUpload;
  return is(CopyKind::kDeviceToHost) || is(CopyKind::kArrayToHost) ? Activity::kReadback : Activity::kOther;
}

template <typename Record>
Record copyOf(const void* start) {
  Record record{};
  std::memcpy(&record, start, sizeof record);
  return record;
}

}  // namespace

std::optional<uint32_t> correlationOf(RecordKind kind, const void* record) {
  switch (kind) {
    case RecordKind::kKernel:
      return copyOf<KernelRecord>(record).correlation;
    case RecordKind::kCopy:
    case RecordKind::kFill:
      return copyOf<CopyRecord>(record).correlation;
    case RecordKind::kPeerCopy:
      return copyOf<PeerCopyRecord>(record).correlation;
  }
  return std::nullopt;
}

bool hasEnded(const RecordKind* record) {
  static_assert(offsetof(KernelRecord, endNs) == offsetof(CopyRecord, endNs));
  const uint64_t endNs = copyOf<CopyRecord>(record).endNs;
  return endNs != 0 && endNs <= platform::hostNs() + kMostClockErrorNs;
}

std::optional<WorkRecord> WorkReader::read(const RecordKind* record) {
  const std::optional<uint32_t> correlation = correlationOf(*record, record);
  if (!correlation) return std::nullopt;
  if (*record == RecordKind::kKernel) return readKernel(copyOf<KernelRecord>(record));
  const auto copy = copyOf<CopyRecord>(record);
  const NameId name = process_.names().intern(copyName(copy));
  WorkRecord result{{Kind::kCopy, directionOf(copy), name, copy.startNs, copy.endNs, copy.bytes},
                    *correlation,
                    copy.stream};
  if (copy.kind == RecordKind::kFill)
    result.isEndMarker =
        copyOf<FillRecord>(record).value == EndMarkers::kValue && copy.bytes == sizeof(uint32_t);
  return result;
}

WorkRecord WorkReader::readKernel(const KernelRecord& record) {
  const uint64_t grid = packGroups(record.grid[0], record.grid[1], record.grid[2]);
  const KernelRun run{intern(record.name != nullptr ? record.name : "(unnamed kernel)"),
                      record.name,
                      {record.block[0], record.block[1], record.block[2]},
                      record.registersPerThread,
                      record.staticSharedBytes,
                      record.dynamicSharedBytes,
                      record.localBytesPerThread};
  return {{Kind::kDispatch, Activity::kOther, Names::kOther, record.startNs, record.endNs, grid},
          record.correlation,
          record.stream,
          record.graph,
          record.graphNode != 0,
          run};
}

const std::string* WorkReader::intern(std::string_view name) {
  if (const auto known = names_.find(name); known != names_.end()) return known->second.get();
  if (names_.size() == kMaxNames) return nullptr;
  auto text = std::make_unique<const std::string>(name);
  const std::string_view key = *text;
  return names_.emplace(key, std::move(text)).first->second.get();
}

}  // namespace gpu_tracer::cuda
