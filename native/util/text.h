#pragma once

#include <cstdint>
#include <string_view>

namespace gpu_tracer {

// Shortens text to at most `maxBytes`, without cutting a UTF-8 character in two.
inline std::string_view cutText(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes) return text;
  while (maxBytes > 0 && (static_cast<uint8_t>(text[maxBytes]) & 0xc0) == 0x80) maxBytes--;
  return text.substr(0, maxBytes);
}

}  // namespace gpu_tracer
