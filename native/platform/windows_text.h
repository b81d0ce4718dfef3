// Converts text between UTF-8 and the UTF-16 of Windows.

#pragma once

#include <string>

namespace gpu_tracer::platform {

std::wstring widen(const std::string& text);
std::string narrow(const std::wstring& text);
// The system's description of GetLastError().
std::string lastError();

}  // namespace gpu_tracer::platform
