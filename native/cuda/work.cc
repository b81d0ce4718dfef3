#include "cuda/work.h"

#include <cstring>

#include "cuda/demangle.h"
#include "cuda/short_name.h"
#include "trace/submission_writer.h"

namespace gpu_tracer::cuda {
namespace {

constexpr const char* kDynamicShared = "Dynamic shared memory";

void addStatistic(KernelFacts& facts, const std::string& name, uint32_t value, const char* description) {
  facts.numbers.emplace_back("statistic:" + name, value);
  facts.texts.emplace_back("description:" + name, description);
}

std::string blockOf(const KernelRecord& record) {
  return std::to_string(record.block[0]) + "," + std::to_string(record.block[1]) + "," +
         std::to_string(record.block[2]);
}

KernelFacts factsOf(const KernelRecord& record, const std::string& wholeName) {
  KernelFacts facts;
  facts.texts = {{"entryPoint", wholeName}, {"workgroupSize", blockOf(record)}};
  facts.numbers = {{"onlyMachineCode", 1}};
  addStatistic(facts, "Registers", record.registersPerThread, "For each thread");
  addStatistic(facts, "Static shared memory", record.staticSharedBytes, "Bytes for each block");
  addStatistic(facts, kDynamicShared, record.dynamicSharedBytes,
               "Bytes for each block, in the largest launch");
  addStatistic(facts, "Local memory", record.localBytesPerThread, "Bytes for each thread");
  return facts;
}

// The block's size is part of a kernel here, as a workgroup's size is in the other APIs.
uint64_t identityOf(const char* name, const KernelRecord& record) {
  const std::hash<std::string_view> hash;
  return hash(name) ^ hash({reinterpret_cast<const char*>(record.block), sizeof record.block});
}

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
Record copyOf(const RecordKind* start) {
  Record record{};
  std::memcpy(&record, start, sizeof record);
  return record;
}

}  // namespace

std::optional<Work> WorkReader::read(const RecordKind* record) {
  switch (*record) {
    case RecordKind::kKernel: {
      const auto kernel = copyOf<KernelRecord>(record);
      const uint64_t grid = packGroups(kernel.grid[0], kernel.grid[1], kernel.grid[2]);
      return Work{kernel.correlation,
                  Kind::kDispatch,
                  Activity::kOther,
                  nameOf(kernel),
                  kernel.startNs,
                  kernel.endNs,
                  grid};
    }
    case RecordKind::kCopy:
    case RecordKind::kFill: {
      const auto copy = copyOf<CopyRecord>(record);
      return readCopy(copy, copy.correlation);
    }
    case RecordKind::kPeerCopy: {
      const auto peer = copyOf<PeerCopyRecord>(record);
      return readCopy(peer.copy, peer.correlation);
    }
  }
  return std::nullopt;
}

Work WorkReader::readCopy(const CopyRecord& record, uint32_t correlation) {
  return {correlation,    Kind::kCopy,  directionOf(record), process_.names().intern(copyName(record)),
          record.startNs, record.endNs, record.bytes};
}

NameId WorkReader::nameOf(const KernelRecord& record) {
  const char* const mangled = record.name != nullptr ? record.name : "(unnamed kernel)";
  const uint64_t identity = identityOf(mangled, record);
  auto known = kernels_.find(identity);
  if (known == kernels_.end()) {
    if (kernels_.size() == kMaxNames) return Names::kOther;
    const std::string whole = demangle(mangled);
    const KernelId id = process_.kernels().intern(identity, [&] { return factsOf(record, whole); });
    const NameId name = process_.names().intern(whole == mangled ? whole : shortName(whole), id);
    known = kernels_.emplace(identity, KnownKernel{id, name, record.dynamicSharedBytes}).first;
  }
  KnownKernel& kernel = known->second;
  if (record.dynamicSharedBytes > kernel.mostDynamicSharedBytes) {
    kernel.mostDynamicSharedBytes = record.dynamicSharedBytes;
    KernelFacts facts;
    facts.numbers = {{std::string("statistic:") + kDynamicShared, record.dynamicSharedBytes}};
    process_.kernels().addFacts(kernel.id, facts);
  }
  return kernel.name;
}

}  // namespace gpu_tracer::cuda
