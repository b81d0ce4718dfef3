// What the files of the stand-in for CUPTI share.

#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace stand_in {

inline std::string textSetting(const std::string& name) {
  const char* const value = std::getenv(("CUPTI_STAND_IN_" + name).c_str());
  return value != nullptr ? value : "";
}

inline uint32_t setting(const std::string& name, uint32_t usual = 0) {
  const std::string value = textSetting(name);
  return value.empty() ? usual : static_cast<uint32_t>(std::stoul(value));
}

// What CUPTI adds to a time of the host's clock. cupti.cc defines it.
uint64_t clockOffsetNs();

}  // namespace stand_in
