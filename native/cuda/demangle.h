#pragma once

#include <string>
#include <string_view>

namespace gpu_tracer::cuda {

// A name that is not a mangled one is returned as it is.
std::string demangle(const std::string& name);

// The tracer's own reader of the Itanium ABI's mangling, for the names that libstdc++ refuses: all those of
// over 1,024 characters. It writes "..." for what it does not know, and for a list of many kilobytes inside
// another. The result is empty if it cannot even find the function.
std::string demangleAnyLength(std::string_view name);

}  // namespace gpu_tracer::cuda
