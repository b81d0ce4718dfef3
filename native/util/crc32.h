#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu_tracer {

// CRC-32 as zlib computes it, continuing from `previous`.
uint32_t crc32(const uint8_t* bytes, size_t size, uint32_t previous = 0);

}  // namespace gpu_tracer
