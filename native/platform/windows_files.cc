#include <windows.h>

#include <cstddef>
#include <cstring>

#include "platform/platform.h"
#include "platform/windows_text.h"

namespace gpu_tracer::platform {
namespace {

HANDLE toHandle(intptr_t value) { return reinterpret_cast<HANDLE>(value); }

// Others may read, write, rename and remove the file meanwhile, as they may on POSIX.
HANDLE openShared(const std::string& path, DWORD access, DWORD disposition = OPEN_EXISTING) {
  return CreateFileW(widen(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
}

// A lock on Windows blocks readers, so ours are on bytes far past the end of any file. One is for lock().
// Each writer holds a shared lock on the second for as long as it has the file open. The third is for
// append().
enum LockedByte : DWORD { kLockByte, kInUseByte, kAppendByte };

OVERLAPPED lockedByte(LockedByte which = kLockByte) {
  OVERLAPPED at{};
  at.Offset = which;
  at.OffsetHigh = MAXLONG;
  return at;
}

FileIdentity identityOf(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION information{};
  GetFileInformationByHandle(file, &information);
  return {information.dwVolumeSerialNumber,
          uint64_t{information.nFileIndexHigh} << 32 | information.nFileIndexLow};
}

std::string emptyUnlessInUse(HANDLE file, const std::string& path) {
  OVERLAPPED at = lockedByte(kInUseByte);
  if (LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &at)) {
    // A handle that appends cannot truncate.
    HANDLE emptied = openShared(path, GENERIC_WRITE, TRUNCATE_EXISTING);
    if (emptied == INVALID_HANDLE_VALUE) return lastError();
    CloseHandle(emptied);
    UnlockFileEx(file, 0, 1, 0, &at);
  }
  LockFileEx(file, 0, 0, 1, 0, &at);
  return {};
}

// Unlike MoveFileEx(), this replaces a file that is open. It needs NTFS, and Windows 10 1607.
bool renameAsPosix(const std::string& from, const std::wstring& to) {
  constexpr auto kFileRenameInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD kReplaceWithPosixSemantics = 0x1 | 0x2;
  HANDLE file = openShared(from, DELETE);
  if (file == INVALID_HANDLE_VALUE) return false;
  const size_t nameBytes = to.size() * sizeof(wchar_t);
  std::vector<char> bytes(sizeof(FILE_RENAME_INFO) + nameBytes);
  // The flags come first, in a member that older headers lack.
  std::memcpy(bytes.data(), &kReplaceWithPosixSemantics, sizeof(DWORD));
  reinterpret_cast<FILE_RENAME_INFO*>(bytes.data())->FileNameLength = static_cast<DWORD>(nameBytes);
  std::memcpy(bytes.data() + offsetof(FILE_RENAME_INFO, FileName), to.data(), nameBytes);
  const bool renamed = SetFileInformationByHandle(file, kFileRenameInfoEx, bytes.data(),
                                                  static_cast<DWORD>(bytes.size())) != 0;
  CloseHandle(file);
  return renamed;
}

}  // namespace

std::string readShortFile(const std::string& path, std::string& text) {
  HANDLE file = openShared(path, GENERIC_READ);
  if (file == INVALID_HANDLE_VALUE) return lastError();
  text.resize(256);
  DWORD size = 0;
  std::string failure =
      ReadFile(file, text.data(), static_cast<DWORD>(text.size()), &size, nullptr) ? "" : lastError();
  text.resize(size);
  CloseHandle(file);
  return failure;
}

std::string replaceFile(const std::string& from, const std::string& to) {
  const std::wstring source = widen(from);
  const std::wstring target = widen(to);
  if (renameAsPosix(from, target)) return {};
  return MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) ? "" : lastError();
}

bool isRegularFile(const std::string& path) {
  // Every bit is set if there is no such file.
  return (GetFileAttributesW(widen(path).c_str()) & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

std::vector<std::string> listFolder(const std::string& path) {
  std::vector<std::string> names;
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(widen(path + "\\*").c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return names;
  do {
    names.push_back(narrow(entry.cFileName));
  } while (FindNextFileW(search, &entry));
  FindClose(search);
  return names;
}

std::string AppendFile::open(const std::string& path, Mode mode) {
  close();
  const DWORD disposition = mode == Mode::kJoin ? OPEN_EXISTING : OPEN_ALWAYS;
  // Without FILE_WRITE_DATA, every write goes to the end. A lock needs the right to read.
  handle_ = reinterpret_cast<intptr_t>(openShared(path, FILE_APPEND_DATA | GENERIC_READ, disposition));
  if (!isOpen()) return lastError();
  identity_ = identityOf(toHandle(handle_));
  return mode == Mode::kReplaceUnlessInUse ? emptyUnlessInUse(toHandle(handle_), path) : "";
}

std::string AppendFile::append(const uint8_t* bytes, size_t size) const {
  // Wine finds the end and writes there in two steps, so writers would overwrite each other. Windows needs no
  // lock, so a file system that has none is no failure.
  OVERLAPPED at = lockedByte(kAppendByte);
  LockFileEx(toHandle(handle_), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &at);
  std::string failure;
  while (size > 0 && failure.empty()) {
    DWORD written = 0;
    if (!WriteFile(toHandle(handle_), bytes, static_cast<DWORD>(size), &written, nullptr))
      failure = lastError();
    bytes += written;
    size -= written;
  }
  UnlockFileEx(toHandle(handle_), 0, 1, 0, &at);
  return failure;
}

void lockAgainstAppenders(int /*descriptor*/) {}

std::string AppendFile::lock() const {
  OVERLAPPED at = lockedByte();
  return LockFileEx(toHandle(handle_), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &at) ? "" : lastError();
}

void AppendFile::unlock() const {
  OVERLAPPED at = lockedByte();
  UnlockFileEx(toHandle(handle_), 0, 1, 0, &at);
}

uint64_t AppendFile::size() const {
  LARGE_INTEGER size;
  return GetFileSizeEx(toHandle(handle_), &size) ? static_cast<uint64_t>(size.QuadPart) : 0;
}

bool AppendFile::isOpen() const { return toHandle(handle_) != INVALID_HANDLE_VALUE; }

bool AppendFile::isAt(const std::string& path) const {
  HANDLE file = openShared(path, FILE_READ_ATTRIBUTES);
  if (file == INVALID_HANDLE_VALUE) return false;
  const FileIdentity named = identityOf(file);
  CloseHandle(file);
  return named == identity_;
}

void AppendFile::close() {
  if (isOpen()) CloseHandle(toHandle(handle_));
  handle_ = -1;
}

}  // namespace gpu_tracer::platform
