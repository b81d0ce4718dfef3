#include "platform/posix.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <system_error>
#include <vector>

#include "platform/platform.h"

namespace gpu_tracer::platform {

std::string lastError() { return std::generic_category().message(errno); }

uint64_t wallNs() {
  const auto sinceEpoch = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<uint64_t>(std::chrono::nanoseconds(sinceEpoch).count());
}

uint32_t processId() { return static_cast<uint32_t>(getpid()); }

std::string threadName() {
  if (isMainThread()) return "main";
  std::array<char, 64> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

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

void* findLoadedLibrary(const char* name) { return dlopen(name, RTLD_LAZY | RTLD_NOLOAD); }

void unloadLibrary(void* library) { dlclose(library); }

bool fileExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

void* findSymbol(void* library, const char* name) { return dlsym(library, name); }

void* findProgramSymbol(const char* name) { return dlsym(RTLD_DEFAULT, name); }

bool loaderIgnoresVariables() { return getuid() != geteuid() || getgid() != getegid(); }

bool vulkanDriverLoaded() {
  const std::vector<std::string> paths = loadedLibraries();
  return std::any_of(paths.begin(), paths.end(), [](const std::string& path) {
    void* library = path.empty() ? nullptr : findLoadedLibrary(path.c_str());
    if (library == nullptr) return false;
    const bool isDriver = dlsym(library, "vk_icdGetInstanceProcAddr") != nullptr;
    dlclose(library);
    return isDriver;
  });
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

void onExit(void (*handler)()) {
  static_cast<void>(std::atexit(handler));
  onQuickExit(handler);
}

int duplicateDescriptor(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); }

void setOpenFileLimit(uint64_t limit) {
  rlimit limits{};
  if (getrlimit(RLIMIT_NOFILE, &limits) != 0) return;
  limits.rlim_cur = std::min<rlim_t>(limit, limits.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limits);
}

std::string replaceProcess(const std::string& path, const std::vector<std::string>& arguments,
                           const std::vector<std::string>& variables, const std::vector<int>& descriptors) {
  const auto pointersTo = [](const std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::transform(texts.begin(), texts.end(), pointers.begin(),
                   [](const std::string& text) { return const_cast<char*>(text.c_str()); });
    return pointers;
  };
  for (const int descriptor : descriptors) fcntl(descriptor, F_SETFD, 0);
  execve(path.c_str(), pointersTo(arguments).data(), pointersTo(variables).data());
  return lastError();
}

void endBySignal(int signal) {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace gpu_tracer::platform
