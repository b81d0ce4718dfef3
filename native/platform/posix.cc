#include "platform/posix.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <system_error>
#include <vector>

#include "platform/platform.h"

namespace gpu_tracer::platform {
namespace {

std::string lastError() { return std::generic_category().message(errno); }

// Unlike those of flock(), these locks do not pass to the child of a fork, which could hold one for ever.
int setLock(intptr_t file, int16_t type) {
  struct flock whole{};
  whole.l_type = type;
  return fcntl(static_cast<int>(file), F_SETLKW, &whole);
}

}  // namespace

uint64_t wallNs() {
  const auto sinceEpoch = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<uint64_t>(std::chrono::nanoseconds(sinceEpoch).count());
}

uint32_t processId() { return static_cast<uint32_t>(getpid()); }

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// setenv() may free the array that another thread's getenv() is walking. This builds a new array, and keeps
// every old one.
void setEnvironmentVariable(const std::string& name, const std::string& value) {
  static std::mutex mutex;
  static auto& arrays = *new std::vector<std::vector<char*>>;
  const std::lock_guard lock(mutex);
  const std::string prefix = name + "=";
  std::vector<char*>& entries = arrays.emplace_back();
  for (char** entry = environment(); entry != nullptr && *entry != nullptr; entry++) {
    if (std::strncmp(*entry, prefix.c_str(), prefix.size()) != 0) entries.push_back(*entry);
  }
  entries.push_back(strdup((prefix + value).c_str()));
  entries.push_back(nullptr);
  __atomic_store_n(&environment(), entries.data(), __ATOMIC_RELEASE);
}

void* loadLibrary(const char* path, std::string& error) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const char* cause = dlerror();
    error = cause != nullptr ? cause : path;
  }
  return library;
}

void* findSymbol(void* library, const char* name) { return dlsym(library, name); }

bool loaderIgnoresVariables() { return getuid() != geteuid() || getgid() != getegid(); }

bool vulkanDriverLoaded() {
  const std::vector<std::string> paths = loadedLibraries();
  return std::any_of(paths.begin(), paths.end(), [](const std::string& path) {
    void* library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) return false;
    const bool isDriver = dlsym(library, "vk_icdGetInstanceProcAddr") != nullptr;
    dlclose(library);
    return isDriver;
  });
}

// The kernel does the store, and answers EFAULT where the program would have crashed.
bool tryStore(const uint32_t* address, uint32_t value) {
  std::array<int, 2> ends{};
  if (!openPipe(ends)) return false;
  const bool stored = write(ends[1], &value, sizeof value) == sizeof value &&
                      read(ends[0], const_cast<uint32_t*>(address), sizeof value) == sizeof value;
  ::close(ends[0]);
  ::close(ends[1]);
  return stored;
}

std::thread startThread(const char* name, std::function<void()> body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread thread;
  try {
    thread = std::thread([name, body = std::move(body)] {
      nameThisThread(name);
      body();
    });
  } catch (const std::system_error&) {
    thread = {};  // The process is out of threads. Callers see that it is not joinable.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

void onFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
  pthread_atfork(before, inParent, inChild);
}

void onExit(void (*handler)()) { static_cast<void>(std::atexit(handler)); }

void endBySignal(int signal) {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

std::string readShortFile(const std::string& path, std::string& text) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return lastError();
  text.resize(256);
  const ssize_t size = read(file, text.data(), text.size());
  std::string failure = size < 0 ? lastError() : "";
  text.resize(static_cast<size_t>(std::max<ssize_t>(0, size)));
  ::close(file);
  return failure;
}

std::string replaceFile(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) != 0 ? lastError() : "";
}

std::vector<std::string> listFolder(const std::string& path) {
  std::vector<std::string> names;
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return names;
  while (const dirent* entry = readdir(folder)) names.emplace_back(entry->d_name);
  closedir(folder);
  return names;
}

std::string AppendFile::open(const std::string& path, Mode mode) {
  close();
  const int create = mode == Mode::kReplace ? O_CREAT | O_TRUNC : mode == Mode::kJoin ? 0 : O_CREAT;
  handle_ = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | create, 0666);
  return handle_ < 0 ? lastError() : "";
}

std::string AppendFile::append(const uint8_t* bytes, size_t size) const {
  // A write past this limit raises SIGXFSZ, which would end the program.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
      this->size() + size > limit.rlim_cur) {
    return std::generic_category().message(EFBIG);
  }
  while (size > 0) {
    const ssize_t written = write(static_cast<int>(handle_), bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return lastError();
    bytes += written;
    size -= static_cast<size_t>(written);
  }
  return {};
}

std::string AppendFile::lock() const {
  while (setLock(handle_, F_WRLCK) != 0) {
    if (errno != EINTR) return lastError();
  }
  return {};
}

void AppendFile::unlock() const { setLock(handle_, F_UNLCK); }

uint64_t AppendFile::size() const {
  struct stat own{};
  return fstat(static_cast<int>(handle_), &own) == 0 ? static_cast<uint64_t>(own.st_size) : 0;
}

bool AppendFile::isAt(const std::string& path) const {
  struct stat own{};
  struct stat named{};
  return fstat(static_cast<int>(handle_), &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

void AppendFile::close() {
  if (handle_ >= 0) ::close(static_cast<int>(handle_));
  handle_ = -1;
}

}  // namespace gpu_tracer::platform
