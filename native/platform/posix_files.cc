// The descriptors belong to the program, which may close any and open its own files under the same numbers.
// So ours lie among high numbers, which it seldom reaches, and each is checked before it is used.

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <system_error>

#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::platform {
namespace {

// These return an identity of all zeros if there is no such file.
FileIdentity identityOf(const struct stat& status) {
  return {static_cast<uint64_t>(status.st_dev), status.st_ino};
}

FileIdentity identityOf(intptr_t descriptor) noexcept {
  struct stat status{};
  return fstat(static_cast<int>(descriptor), &status) == 0 ? identityOf(status) : FileIdentity{};
}

FileIdentity identityOf(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? identityOf(status) : FileIdentity{};
}

const FileIdentity firstStderr = identityOf(STDERR_FILENO);

// Moves a descriptor to a high number, and returns that. It stays below 1,024, so that the process's table of
// descriptors stays small.
int moveHigh(int descriptor) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const int high =
      fcntl(descriptor, F_DUPFD_CLOEXEC, static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 1024) * 7 / 8));
  if (high < 0) return descriptor;
  close(descriptor);
  return high;
}

bool isRegularFile(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

// Marks a descriptor as ours by giving it an owner (F_SETOWN), which has no effect on a regular file. The
// file's identity is not enough, because a new file may reuse that of a removed one. Returns the owner.
int mark(int file) {
  if (isRegularFile(file)) fcntl(file, F_SETOWN, getpid());
  return fcntl(file, F_GETOWN);
}

// Unlike those of flock(), these locks do not pass to the child of a fork, which could hold one for ever.
int setLock(intptr_t file, int16_t type) {
  struct flock whole{};
  whole.l_type = type;
  return fcntl(static_cast<int>(file), F_SETLKW, &whole);
}

// Each writer holds a shared lock for as long as it has the file open. Returns false if it cannot empty it.
bool emptyUnlessInUse(int file) {
  if (!isRegularFile(file)) return true;
  const bool inUse = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!inUse && ftruncate(file, 0) != 0) return false;
  // This waits only while another writer empties the file.
  while (flock(file, LOCK_SH) != 0 && errno == EINTR) continue;
  return true;
}

}  // namespace

void printError(const std::string& text) {
  if (identityOf(STDERR_FILENO) == firstStderr) static_cast<void>(std::fputs(text.c_str(), stderr));
}

// It keeps a pipe open, and takes the closing of that pipe as the sign that the program closes descriptors
// that are not its own. The pipe has a low number, like the driver's, because a program may close only the
// low ones.
uint32_t descriptorClosures() {
  static std::mutex mutex;
  static int descriptor = -1;
  static FileIdentity identity;
  static uint32_t closures = 0;
  const std::lock_guard lock(mutex);
  if (descriptor >= 0 && identityOf(descriptor) == identity) return closures;
  if (descriptor >= 0) closures++;
  descriptor = -1;
  if (std::array<int, 2> ends{}; openPipe(ends)) {
    close(ends[1]);
    descriptor = ends[0];
    identity = identityOf(descriptor);
  }
  return closures;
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

bool isRegularFile(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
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
  const int opened =
      ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | (mode == Mode::kJoin ? 0 : O_CREAT), 0666);
  if (opened < 0) return lastError();
  identity_ = identityOf(opened);
  mark_ = mark(opened);
  handle_ = moveHigh(opened);
  return mode != Mode::kReplaceUnlessInUse || emptyUnlessInUse(static_cast<int>(handle_)) ? "" : lastError();
}

std::string AppendFile::append(const uint8_t* bytes, size_t size) const {
  // A write past this limit raises SIGXFSZ, which would end the program.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
      this->size() + size > limit.rlim_cur) {
    return std::generic_category().message(EFBIG);
  }
  while (size > 0) {
    if (!isOpen()) return "the program closed its descriptor";
    const ssize_t written = write(static_cast<int>(handle_), bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return lastError();
    bytes += written;
    size -= static_cast<size_t>(written);
  }
  return {};
}

void lockAgainstAppenders([[maybe_unused]] int descriptor) {
#ifdef __linux__
  struct flock whole{};
  whole.l_type = F_WRLCK;
  while (fcntl(descriptor, F_OFD_SETLKW, &whole) != 0 && errno == EINTR) continue;
#endif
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

bool AppendFile::isOpen() const {
  return handle_ >= 0 && identityOf(handle_) == identity_ &&
         fcntl(static_cast<int>(handle_), F_GETOWN) == mark_;
}

bool AppendFile::isAt(const std::string& path) const { return identityOf(path) == identity_; }

void AppendFile::close() {
  if (isOpen()) ::close(static_cast<int>(handle_));
  handle_ = -1;
}

}  // namespace gpu_tracer::platform
