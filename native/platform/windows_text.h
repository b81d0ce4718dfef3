// Between our UTF-8 and Windows's UTF-16.

#pragma once

#include <string>

namespace gpu_tracer::platform {

std::wstring widen(const std::string& text);
std::string narrow(const std::wstring& text);
// The system's description of GetLastError().
std::string lastError();

}  // namespace gpu_tracer::platform
