// Where Linux and macOS differ beneath posix.cc.

#pragma once

#include <array>
#include <string>
#include <vector>

namespace gpu_tracer::platform {

// The process's `environ`.
char**& environment();
// The paths of all shared libraries in this process.
std::vector<std::string> loadedLibraries();
// Neither end outlives an exec().
bool openPipe(std::array<int, 2>& ends);
void nameThisThread(const char* name);
// Calls `handler` from quick_exit(), by which Bun ends, where the system has that.
void onQuickExit(void (*handler)());

// The system's description of errno.
std::string lastError();

}  // namespace gpu_tracer::platform
