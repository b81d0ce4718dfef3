// What the tracer needs from the operating system. Every function may be called from any thread.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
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
// Returns one of this platform's host clocks, best first; null past the last.
const HostDomain* hostDomain(size_t index);

uint32_t processId();
// The operating system's id for the calling thread, which is never 0, and its name, which may be empty.
uint64_t threadId();
std::string threadName();
// For how long a thread of this process has run on a CPU. 0 stands for the calling thread. There is no value
// for a thread that has ended, or where the system does not say.
std::optional<uint64_t> threadCpuNs(uint64_t thread = 0);
// Whether that has a value for other threads. Only Linux keeps it exact for one that is running.
bool readsOtherCpuClocks();
// The words of the command line, with the program first.
std::vector<std::string> commandWords();
std::string hostName();

// Empty if unset.
std::string environmentVariable(const char* name);
// It is safe while other threads read the environment, as the main thread may while a Worker calls this.
void setEnvironmentVariable(const std::string& name, const std::string& value);

// The library is never unloaded. On failure, returns null and sets `error`.
void* loadLibrary(const char* path, std::string& error);
void* findSymbol(void* library, const char* name);
// Finds a symbol of the executable itself, such as one of V8's in Node.
void* findProgramSymbol(const char* name);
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
// Calls `handler` at exit, while threads still run and before any driver that is loaded by now shuts down.
// Pass the same handler each time. It may run more than once.
void onExit(void (*handler)());

// The next three let `gpu-tracer run` undo what Node does to a process before it starts the command. They do
// nothing on Windows.
//
// Returns a second descriptor of the same file, which an exec closes; -1 on failure.
int duplicateDescriptor(int descriptor);
// Sets the soft limit.
void setOpenFileLimit(uint64_t limit);
// Replaces this process by a program, which gets these descriptors. If it cannot, it returns why.
std::string replaceProcess(const std::string& path, const std::vector<std::string>& arguments,
                           const std::vector<std::string>& variables, const std::vector<int>& descriptors);

// Ends this process as `signal` does by default, but with no core dump. Returns where there are no signals.
void endBySignal(int signal);

// These two return the system's description of a failure, or an empty string.
//
// Reads at most the first 256 bytes.
std::string readShortFile(const std::string& path, std::string& text);
// Renames `from` to `to`. Both files may be open, here or in other processes.
std::string replaceFile(const std::string& from, const std::string& to);
bool isRegularFile(const std::string& path);
// The names in a folder; none if it cannot be read.
std::vector<std::string> listFolder(const std::string& path);

// What tells a file from all others, whatever its name.
struct FileIdentity {
  bool operator==(const FileIdentity& other) const { return volume == other.volume && file == other.file; }

  uint64_t volume = 0;
  uint64_t file = 0;
};

// Waits for the lock of AppendFile::lock(), and holds it until this very descriptor is closed. It does
// nothing but on Linux.
void lockAgainstAppenders(int descriptor);

// A file to which several processes append at once. One thread at a time may use an instance.
class AppendFile {
 public:
  enum class Mode : uint8_t {
    // Empties the file. But if a writer that used this mode still has it open, it appends to what is there.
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
  // No other writer's bytes can land in the middle of one call's.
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
