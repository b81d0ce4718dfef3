// What the tracer needs from the operating system. Every function may be called from any thread.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>
#include <vector>

// Marks a function that other libraries look up by name.
#ifdef _WIN32
#define GPU_TRACER_EXPORT extern "C" __declspec(dllexport)
#else
#define GPU_TRACER_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace gpu_tracer::platform {

// The clock of process.hrtime.bigint().
uint64_t hostNs();
// Nanoseconds since 1970.
uint64_t wallNs();

// A host clock that a driver may offer to calibrate against.
struct HostDomain {
  int32_t domain;  // a VkTimeDomainEXT
  uint64_t (*read)();
  double nsPerUnit;
};
// The `index`th of this platform's, best first; null past the last.
const HostDomain* hostDomain(size_t index);

uint32_t processId();
// A longer command line is cut short.
constexpr size_t kMaxCommandLineBytes = 1024;
std::string commandLine();
std::string hostName();

// Empty if unset.
std::string environmentVariable(const char* name);
// Safe while other threads read the environment, as a Worker's neighbours may.
void setEnvironmentVariable(const std::string& name, const std::string& value);

// The library is never unloaded. On failure, returns null and sets `error`.
void* loadLibrary(const char* path, std::string& error);
void* findSymbol(void* library, const char* name);
// The file name of the system's Vulkan loader.
const char* loaderName();
// The file name of NVIDIA's management library.
const char* nvmlName();
// Whether this process has privileges for which a loader ignores the variables that name a layer's folder.
bool loaderIgnoresVariables();
// Whether some Vulkan loader in this process has loaded a driver.
bool vulkanDriverLoaded();

// Writes to stderr, unless the program has put another file in its place since this library was loaded.
void printError(const std::string& text);
// How often the program has been found to close descriptors that it did not open, since the first call.
uint32_t descriptorClosures();

// Starts a thread that takes none of the program's signals. `name` is not copied.
std::thread startThread(const char* name, std::function<void()> body);
// Calls the handlers around each fork, where there is such a thing. Any may be null.
void onFork(void (*before)(), void (*inParent)(), void (*inChild)());
// Calls `handler` at exit, while threads still run and before any driver loaded so far shuts down. Give it
// the same handler each time, and one that may run more than once.
void onExit(void (*handler)());

// For `gpu-tracer run`, which undoes what Node does to a process before it hands on to the command. These do
// nothing on Windows.
// A second descriptor of the same file, which an exec closes; -1 if there can be none.
int duplicateDescriptor(int descriptor);
// Sets the soft limit.
void setOpenFileLimit(uint64_t limit);
// Replaces this process by a program, which gets these descriptors. If it cannot, it returns why.
std::string replaceProcess(const std::string& path, const std::vector<std::string>& arguments,
                           const std::vector<std::string>& variables, const std::vector<int>& descriptors);

// Ends this process as `signal` does by default, but with no core dump. Returns where there are no signals.
void endBySignal(int signal);

// These two return the system's description of a failure, or an empty string.
// Reads the first 256 bytes at most.
std::string readShortFile(const std::string& path, std::string& text);
// Both files may be open, here or in other processes.
std::string replaceFile(const std::string& from, const std::string& to);
// The names in a folder; none if it cannot be read.
std::vector<std::string> listFolder(const std::string& path);

// What tells a file from all others, whatever its name.
struct FileIdentity {
  bool operator==(const FileIdentity& other) const { return volume == other.volume && file == other.file; }

  uint64_t volume = 0;
  uint64_t file = 0;
};

// A file to which several processes append at once. One thread at a time may use an instance.
class AppendFile {
 public:
  enum class Mode : uint8_t {
    // Empties the file, unless another that was opened in this mode is still open: then it joins.
    kReplaceUnlessInUse,
    kJoin,
    kJoinOrCreate,
  };

  AppendFile() = default;
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;
  ~AppendFile() { close(); }

  // These return the system's description of a failure, or an empty string.
  std::string open(const std::string& path, Mode mode);
  // One call's bytes stay together.
  std::string append(const uint8_t* bytes, size_t size) const;
  // Waits until no other process has it locked. The lock ends with unlock(), close() or the process.
  std::string lock() const;
  void unlock() const;
  uint64_t size() const;
  // false once the program has closed the descriptor, whose number may since stand for a file of its own.
  bool isOpen() const;
  // false once it has been renamed or removed.
  bool isAt(const std::string& path) const;
  void close();

 private:
  intptr_t handle_ = -1;
  FileIdentity identity_;
  // POSIX only: what F_GETOWN said of the descriptor when it was opened.
  [[maybe_unused]] int mark_ = 0;
};

}  // namespace gpu_tracer::platform
