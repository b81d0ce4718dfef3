// The functions that posix.cc needs, and that differ between Linux and macOS.

#pragma once

#include <array>
#include <string>
#include <vector>

namespace gpu_tracer::platform {

// The process's `environ`.
char**& environment();
// The paths of all shared libraries in this process.
std::vector<std::string> loadedLibraries();
// Opens a pipe. An exec() closes both its ends.
bool openPipe(std::array<int, 2>& ends);
bool isMainThread();
void nameThisThread(const char* name);
// Calls `handler` from quick_exit(), if the system has that function. Bun exits through it.
void onQuickExit(void (*handler)());

// The system's description of errno.
std::string lastError();

}  // namespace gpu_tracer::platform
