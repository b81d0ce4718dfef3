// What only Linux and macOS have: the functions that posix.cc needs of each, and those for the CUDA source.

#pragma once

#include <array>
#include <string>
#include <vector>

namespace gpu_tracer::platform {

// The process's `environ`.
char**& environment();
// The paths of all shared libraries in this process.
std::vector<std::string> loadedLibraries();
// A library that is already in this process, by its file name or path; null if it is not.
void* findLoadedLibrary(const char* name);
bool fileExists(const std::string& path);
// Opens a pipe. An exec() closes both its ends.
bool openPipe(std::array<int, 2>& ends);
bool isMainThread();
void nameThisThread(const char* name);
// Calls `handler` from quick_exit(), if the system has that function. Bun exits through it.
void onQuickExit(void (*handler)());

// The system's description of errno.
std::string lastError();

}  // namespace gpu_tracer::platform
