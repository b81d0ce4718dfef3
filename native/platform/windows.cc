#include <windows.h>
// This header needs windows.h to come first.
#include <psapi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <system_error>

#include "platform/code_sampler.h"
#include "platform/platform.h"
#include "platform/windows_text.h"

namespace gpu_tracer::platform {
namespace {

constexpr double kNsPerSecond = 1e9;

uint64_t readCounter() {
  LARGE_INTEGER counter;
  QueryPerformanceCounter(&counter);
  return static_cast<uint64_t>(counter.QuadPart);
}

double countsPerNs() {
  static const double rate = [] {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    return static_cast<double>(frequency.QuadPart) / kNsPerSecond;
  }();
  return rate;
}

// On x64, a thread's cycles are those of the time stamp counter, whose rate is fixed. Returns 0 if that is
// unknown.
double measureNsPerCycle() {
#ifdef _M_X64
  constexpr double kMeasuredNs = 200'000;
  constexpr int kTries = 5;
  for (int i = 0; i < kTries; i++) {
    const uint64_t outerStart = __rdtsc();
    const uint64_t first = readCounter();
    const uint64_t innerStart = __rdtsc();
    uint64_t innerEnd = 0;
    double elapsedNs = 0;
    while (elapsedNs < kMeasuredNs) {
      innerEnd = __rdtsc();
      elapsedNs = static_cast<double>(readCounter() - first) / countsPerNs();
    }
    const auto most = static_cast<double>(__rdtsc() - outerStart);
    const auto least = static_cast<double>(innerEnd - innerStart);
    // They differ by more if the thread was interrupted at either end.
    if (least > 0.995 * most) return 2 * elapsedNs / (least + most);
  }
#endif
  return 0;
}

void nameThisThread(const char* name) {
  // SetThreadDescription() is looked up at run time, because it came only with Windows 10 1607.
  using Describe = HRESULT(WINAPI*)(HANDLE, PCWSTR);
  void* describe = findSymbol(GetModuleHandleW(L"kernel32.dll"), "SetThreadDescription");
  if (describe != nullptr) reinterpret_cast<Describe>(describe)(GetCurrentThread(), widen(name).c_str());
}

}  // namespace

std::wstring widen(const std::string& text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(const std::wstring& text) {
  std::string bytes(text.size() * 3, '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                   static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

std::string lastError() {
  const DWORD code = GetLastError();
  std::array<wchar_t, 512> message{};
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0, message.data(),
                 static_cast<DWORD>(message.size()), nullptr);
  std::string text = narrow(message.data());
  text.erase(text.find_last_not_of(".\r\n ") + 1);
  return text.empty() ? "error " + std::to_string(code) : text;
}

// In floating point, as libuv does, so that the two round alike.
uint64_t hostNs() { return static_cast<uint64_t>(static_cast<double>(readCounter()) / countsPerNs()); }

uint64_t wallNs() {
  const auto sinceEpoch = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<uint64_t>(std::chrono::nanoseconds(sinceEpoch).count());
}

const HostDomain* hostDomain(size_t index) {
  static const HostDomain performanceCounter{3, readCounter, 1 / countsPerNs()};
  return index == 0 ? &performanceCounter : nullptr;
}

uint32_t processId() { return GetCurrentProcessId(); }

uint64_t threadId() { return GetCurrentThreadId(); }

std::string threadName() { return {}; }

// GetThreadTimes() moves only at each tick of the scheduler.
std::optional<uint64_t> threadCpuNs(uint64_t thread) {
  static const double nsPerCycle = measureNsPerCycle();
  ULONG64 cycles = 0;
  if (thread != 0 || nsPerCycle == 0 || !QueryThreadCycleTime(GetCurrentThread(), &cycles))
    return std::nullopt;
  return static_cast<uint64_t>(static_cast<double>(cycles) * nsPerCycle);
}

bool readsOtherCpuClocks() { return false; }

std::unique_ptr<CodeSampler> newCodeSampler() { return nullptr; }

// CommandLineToArgvW() would load shell32 into the program.
std::vector<std::string> commandWords() {
  std::vector<std::string> words(1);
  bool isQuoted = false;
  for (const char each : narrow(GetCommandLineW())) {
    if (each == '"') {
      isQuoted = !isQuoted;
    } else if (each != ' ' || isQuoted) {
      words.back() += each;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

std::string hostName() {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  return narrow(name.data());
}

// This reads the process's own environment, which the loader reads too. Each C runtime has only a copy.
std::string environmentVariable(const char* name) {
  std::wstring value;
  for (;;) {
    const DWORD size =
        GetEnvironmentVariableW(widen(name).c_str(), value.data(), static_cast<DWORD>(value.size()));
    const bool fitted = size <= value.size();
    value.resize(size);
    if (fitted) return narrow(value);
  }
}

void setEnvironmentVariable(const std::string& name, const std::string& value) {
  SetEnvironmentVariableW(widen(name).c_str(), widen(value).c_str());
}

void* loadLibrary(const char* path, std::string& error) {
  HMODULE library = LoadLibraryW(widen(path).c_str());
  if (library == nullptr) {
    const std::string cause = lastError();
    error = path + (": " + cause);
  }
  return library;
}

void* findSymbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

void* findProgramSymbol(const char* name) { return findSymbol(GetModuleHandleW(nullptr), name); }

const char* loaderName() { return "vulkan-1.dll"; }

const char* nvmlName() { return "nvml.dll"; }

bool loaderIgnoresVariables() {
  HANDLE token = nullptr;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
  struct {
    TOKEN_MANDATORY_LABEL label;
    std::array<BYTE, SECURITY_MAX_SID_SIZE> room;
  } integrity{};
  DWORD size = 0;
  const bool known =
      GetTokenInformation(token, TokenIntegrityLevel, &integrity, sizeof integrity, &size) != 0;
  CloseHandle(token);
  return known && *GetSidSubAuthority(integrity.label.Label.Sid, 0) >= SECURITY_MANDATORY_HIGH_RID;
}

bool vulkanDriverLoaded() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(),
                     static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  return std::any_of(modules.begin(), modules.end(), [](HMODULE listed) {
    // Hold the module, so that another thread cannot unload it meanwhile.
    HMODULE held = nullptr;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, reinterpret_cast<LPCWSTR>(listed), &held))
      return false;
    const bool isDriver = findSymbol(held, "vk_icdGetInstanceProcAddr") != nullptr;
    FreeLibrary(held);
    return isDriver;
  });
}

void printError(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

// Programs on Windows have no way to close all handles.
uint32_t descriptorClosures() { return 0; }

std::thread startThread(const char* name, std::function<void()> body) {
  try {
    return std::thread([name, body = std::move(body)] {
      nameThisThread(name);
      body();
    });
  } catch (const std::system_error&) {
    return {};  // The process is out of threads. Callers see that it is not joinable.
  }
}

void onFork(void (* /*before*/)(), void (* /*inParent*/)(), void (* /*inChild*/)()) {}

int duplicateDescriptor(int /*descriptor*/) { return -1; }

void setOpenFileLimit(uint64_t /*limit*/) {}

std::string replaceProcess(const std::string& /*path*/, const std::vector<std::string>& /*arguments*/,
                           const std::vector<std::string>& /*variables*/,
                           const std::vector<int>& /*descriptors*/) {
  return "Windows has no exec";
}

void endBySignal(int /*signal*/) {}

}  // namespace gpu_tracer::platform
