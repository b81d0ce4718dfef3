#include "vulkan/layer/spirv.h"

#include <algorithm>
#include <cstring>

namespace gpu_tracer::layer {
namespace {

constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kOpName = 5;
constexpr uint32_t kOpEntryPoint = 15;
// Names all come before the first function.
constexpr uint32_t kOpFunction = 54;
constexpr size_t kMaxEntryPoints = 256;

}  // namespace

std::vector<EntryPoint> readEntryPoints(const void* code, size_t size) {
  const auto* bytes = static_cast<const char*>(code);
  const size_t words = size / 4;
  const auto word = [bytes](size_t index) {
    uint32_t value = 0;
    std::memcpy(&value, bytes + 4 * index, sizeof value);
    return value;
  };
  const auto text = [bytes](size_t from, size_t to) {
    return std::string(bytes + 4 * from, std::find(bytes + 4 * from, bytes + 4 * to, '\0'));
  };

  std::vector<EntryPoint> entryPoints;
  std::vector<uint32_t> functions;
  if (words < kHeaderWords || word(0) != kMagic) return entryPoints;
  for (size_t at = kHeaderWords; at < words;) {
    const uint32_t opcode = word(at) & 0xffff;
    const size_t end = at + (word(at) >> 16);
    if (end == at || end > words || opcode == kOpFunction) break;
    if (opcode == kOpEntryPoint && end > at + 3 && entryPoints.size() < kMaxEntryPoints) {
      entryPoints.push_back({text(at + 3, end), {}, word(at + 1)});
      functions.push_back(word(at + 2));
    } else if (opcode == kOpName && end > at + 2) {
      for (size_t i = 0; i < functions.size(); i++) {
        if (functions[i] == word(at + 1)) entryPoints[i].functionName = text(at + 2, end);
      }
    }
    at = end;
  }
  return entryPoints;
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
