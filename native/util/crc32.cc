#include "util/crc32.h"

#include <array>
#include <cstring>

namespace gpu_tracer {
namespace {

// Eight tables, to take eight bytes in a step.
constexpr auto kTables = [] {
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xedb88320 : 0);
    tables[0][byte] = crc;
  }
  for (size_t i = 1; i < tables.size(); i++) {
    for (size_t byte = 0; byte < 256; byte++) {
      tables[i][byte] = (tables[i - 1][byte] >> 8) ^ tables[0][tables[i - 1][byte] & 0xff];
    }
  }
  return tables;
}();

}  // namespace

uint32_t crc32(const uint8_t* bytes, size_t size, uint32_t previous) {
  uint32_t crc = ~previous;
  for (; size >= 8; size -= 8, bytes += 8) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    word ^= crc;
    crc = 0;
    for (size_t i = 0; i < 8; i++) crc ^= kTables[7 - i][(word >> (8 * i)) & 0xff];
  }
  for (; size > 0; size--) crc = (crc >> 8) ^ kTables[0][(crc ^ *bytes++) & 0xff];
  return ~crc;
}

}  // namespace gpu_tracer
