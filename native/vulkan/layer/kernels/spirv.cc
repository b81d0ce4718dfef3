#include "vulkan/layer/kernels/spirv.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

namespace gpu_tracer::layer {
namespace {

constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kOpName = 5;
constexpr uint32_t kOpEntryPoint = 15;
constexpr uint32_t kOpExecutionMode = 16;
constexpr uint32_t kOpConstant = 43;
constexpr uint32_t kOpConstantComposite = 44;
constexpr uint32_t kOpSpecConstant = 50;
constexpr uint32_t kOpSpecConstantComposite = 51;
// Names, modes, decorations and constants all come before the first function.
constexpr uint32_t kOpFunction = 54;
constexpr uint32_t kOpDecorate = 71;
constexpr uint32_t kOpExecutionModeId = 331;
constexpr uint32_t kModeLocalSize = 17;
constexpr uint32_t kModeLocalSizeId = 38;
constexpr uint32_t kDecorationSpecId = 1;
constexpr uint32_t kDecorationBuiltIn = 11;
constexpr uint32_t kBuiltInWorkgroupSize = 25;
constexpr size_t kMaxEntryPoints = 256;

using Triple = std::array<uint32_t, 3>;

// Gathers what the instructions before the first function say about the entry points.
class PreambleReader {
 public:
  explicit PreambleReader(const char* bytes) : bytes_(bytes) {}

  uint32_t word(size_t index) const {
    uint32_t value = 0;
    std::memcpy(&value, bytes_ + 4 * index, sizeof value);
    return value;
  }

  // Takes the instruction from word `at` up to word `end`.
  void read(uint32_t opcode, size_t at, size_t end) {
    const size_t operands = end - at - 1;
    if (opcode == kOpEntryPoint && operands >= 3 && entries_.size() < kMaxEntryPoints) {
      entries_.push_back({{text(at + 3, end), {}, word(at + 1), {}}, word(at + 2), {}});
    } else if ((opcode == kOpName && operands >= 2) ||
               ((opcode == kOpExecutionMode || opcode == kOpExecutionModeId) && operands == 5)) {
      for (Entry& entry : entries_) {
        if (entry.function == word(at + 1)) describe(entry, opcode, at, end);
      }
    } else if (opcode == kOpDecorate && operands == 3) {
      if (word(at + 2) == kDecorationSpecId) specializationIds_[word(at + 1)] = word(at + 3);
      if (word(at + 2) == kDecorationBuiltIn && word(at + 3) == kBuiltInWorkgroupSize)
        builtIn_ = word(at + 1);
    } else if ((opcode == kOpConstant || opcode == kOpSpecConstant) && operands == 3) {
      values_[word(at + 2)] = word(at + 3);
    } else if ((opcode == kOpConstantComposite || opcode == kOpSpecConstantComposite) && operands == 5 &&
               builtIn_ == word(at + 2)) {
      builtInParts_ = triple(at + 3);
    }
  }

  std::vector<EntryPoint> finish() {
    std::vector<EntryPoint> entryPoints;
    for (Entry& entry : entries_) {
      // The built-in constant overrides the execution mode.
      if (builtIn_ || entry.sizeIds)
        entry.point.workgroupSize = constantsOf(builtIn_ ? builtInParts_ : entry.sizeIds);
      entryPoints.push_back(std::move(entry.point));
    }
    return entryPoints;
  }

 private:
  struct Entry {
    EntryPoint point;
    uint32_t function;
    // The ids of the constants that hold its workgroup size.
    std::optional<Triple> sizeIds;
  };

  std::string text(size_t from, size_t to) const {
    return std::string(bytes_ + 4 * from, std::find(bytes_ + 4 * from, bytes_ + 4 * to, '\0'));
  }
  Triple triple(size_t at) const { return {word(at), word(at + 1), word(at + 2)}; }

  void describe(Entry& entry, uint32_t opcode, size_t at, size_t end) const {
    if (opcode == kOpName) {
      entry.point.functionName = text(at + 2, end);
    } else if (word(at + 2) == kModeLocalSizeId) {
      entry.sizeIds = triple(at + 3);
    } else if (word(at + 2) == kModeLocalSize) {
      entry.point.workgroupSize = {{{word(at + 3), {}}, {word(at + 4), {}}, {word(at + 5), {}}}};
    }
  }

  std::optional<std::array<Constant, 3>> constantsOf(const std::optional<Triple>& ids) const {
    if (!ids) return std::nullopt;
    std::array<Constant, 3> constants;
    for (size_t i = 0; i < constants.size(); i++) {
      const auto value = values_.find((*ids)[i]);
      if (value == values_.end()) return std::nullopt;
      constants[i].value = value->second;
      if (const auto id = specializationIds_.find((*ids)[i]); id != specializationIds_.end())
        constants[i].specializationId = id->second;
    }
    return constants;
  }

  const char* bytes_;
  std::vector<Entry> entries_;
  std::unordered_map<uint32_t, uint32_t> values_;
  std::unordered_map<uint32_t, uint32_t> specializationIds_;
  std::optional<uint32_t> builtIn_;
  std::optional<Triple> builtInParts_;
};

}  // namespace

std::vector<EntryPoint> readEntryPoints(const void* code, size_t size) {
  PreambleReader reader(static_cast<const char*>(code));
  const size_t words = size / 4;
  if (words < kHeaderWords || reader.word(0) != kMagic) return {};
  for (size_t at = kHeaderWords; at < words;) {
    const uint32_t opcode = reader.word(at) & 0xffff;
    const size_t end = at + (reader.word(at) >> 16);
    if (end == at || end > words || opcode == kOpFunction) break;
    reader.read(opcode, at, end);
    at = end;
  }
  return reader.finish();
}

uint64_t hashBytes(const void* data, size_t size, uint64_t seed) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  uint64_t hash = seed + size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t piece = 0;
    std::memcpy(&piece, bytes + at, std::min(sizeof piece, size - at));
    hash = (hash ^ piece) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

}  // namespace gpu_tracer::layer
