// A DLL's atexit() handlers come too late: by then Windows has killed all other threads, whatever locks they
// held, and may have shut the driver down. So ours runs on the way into ExitProcess(), through the import
// tables of the program and of the C runtimes. A process that ends some other way is as one that was killed.

#include <windows.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <mutex>

#include "platform/platform.h"

namespace gpu_tracer::platform {
namespace {

using Exit = void(WINAPI*)(UINT);

// The modules whose calls of ExitProcess() are hooked. Null is the program itself, which may have its C
// runtime linked in, as Node does.
constexpr std::array<const wchar_t*, 3> kCallers = {nullptr, L"ucrtbase.dll", L"msvcrt.dll"};

std::atomic<void (*)()> exitHandler{nullptr};
// What each caller imported before, which may be another tool's hook.
std::array<Exit, kCallers.size()> nextExit{};

template <size_t Caller>
void WINAPI exitProcess(UINT status) {
  if (const auto handler = exitHandler.exchange(nullptr)) handler();
  nextExit[Caller](status);
}

// Where `module` keeps the address of ExitProcess(); null if it does not import it.
Exit* findImport(HMODULE module) {
  auto* const base = reinterpret_cast<char*>(module);
  const auto* headers =
      reinterpret_cast<IMAGE_NT_HEADERS*>(base + reinterpret_cast<IMAGE_DOS_HEADER*>(base)->e_lfanew);
  const DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  if (imports == 0) return nullptr;
  for (auto* from = reinterpret_cast<IMAGE_IMPORT_DESCRIPTOR*>(base + imports); from->Name != 0; from++) {
    if (from->OriginalFirstThunk == 0) continue;
    auto* slot = reinterpret_cast<Exit*>(base + from->FirstThunk);
    for (auto* entry = reinterpret_cast<ULONG_PTR*>(base + from->OriginalFirstThunk); *entry != 0;
         entry++, slot++) {
      if (IMAGE_SNAP_BY_ORDINAL(*entry)) continue;
      const char* name = base + *entry + offsetof(IMAGE_IMPORT_BY_NAME, Name);
      if (std::strcmp(name, "ExitProcess") == 0) return slot;
    }
  }
  return nullptr;
}

template <size_t Caller>
void intercept() {
  HMODULE module = GetModuleHandleW(kCallers[Caller]);
  Exit* slot = module != nullptr ? findImport(module) : nullptr;
  MEMORY_BASIC_INFORMATION page{};
  if (slot == nullptr || VirtualQuery(slot, &page, sizeof page) == 0) return;
  // Some linkers put the table among code, which other threads are running.
  const bool hasCode =
      (page.Protect & (PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY)) != 0;
  DWORD protection = 0;
  if (!VirtualProtect(slot, sizeof *slot, hasCode ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE, &protection))
    return;
  nextExit[Caller] = *slot;
  InterlockedExchangePointer(reinterpret_cast<void**>(slot), reinterpret_cast<void*>(exitProcess<Caller>));
  VirtualProtect(slot, sizeof *slot, protection, &protection);
}

// The loader unloads a layer with its last instance, and Node an addon with its last Worker. Neither library
// may go: both leave handlers and threads behind. On Linux a linker flag says so.
[[maybe_unused]] const bool pinned = []() noexcept {
  HMODULE self = nullptr;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                            reinterpret_cast<LPCWSTR>(&exitHandler), &self) != 0;
}();

}  // namespace

void onExit(void (*handler)()) {
  exitHandler = handler;
  static std::once_flag intercepted;
  std::call_once(intercepted, [] {
    intercept<0>();
    intercept<1>();
    intercept<2>();
  });
}

}  // namespace gpu_tracer::platform
