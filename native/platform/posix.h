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
void unloadLibrary(void* library);
bool fileExists(const std::string& path);
// Opens a pipe. An exec() closes both its ends.
bool openPipe(std::array<int, 2>& ends);
bool isMainThread();
void nameThisThread(const char* name);
// Calls `handler` from quick_exit(), if the system has that function. Bun exits through it.
void onQuickExit(void (*handler)());

// Only Linux has these three.
struct Redirection {
  const char* name;
  void* from;
  void* to;
};
// Makes other libraries call `to` in place of the exported function `from`, and dlsym() give it. A copy of
// the address that the program has already made still leads to `from`.
void redirectCalls(const std::vector<Redirection>& all);
// The same for the calls that one loaded library makes of one function. Returns where they went before, or
// null if it has changed nothing.
void* redirectImport(const char* library, const char* name, void* to);
// Calls `handler` from _exit() and _Exit() in this process, and not in its children. It replaces the one
// before.
void onImmediateExit(void (*handler)());

// The system's description of errno.
std::string lastError();

}  // namespace gpu_tracer::platform
