// Sends a process's calls of a library's function elsewhere, by changing the tables of the dynamic linker. No
// code is changed.

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::platform {
namespace {

// The program or one of its libraries.
class Image {
 public:
  explicit Image(const dl_phdr_info& info)
      : path_(info.dlpi_name),
        base_(info.dlpi_addr),
        segments_(info.dlpi_phdr, info.dlpi_phdr + info.dlpi_phnum) {}

  void redirect(const std::vector<Redirection>& all) const {
    // This waits for a thread that is still loading the library, and keeps it loaded.
    void* const handle = dlopen(path_.empty() ? nullptr : path_.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) return;
    if (link_map* map = nullptr; dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == base_) {
      for (const Redirection& each : all) redirectDefinition(map->l_ld, each);
      redirectUses(table<ElfW(Rela)>(map->l_ld, DT_RELA), valueOf(map->l_ld, DT_RELASZ), all);
      redirectUses(table<ElfW(Rela)>(map->l_ld, DT_JMPREL), valueOf(map->l_ld, DT_PLTRELSZ), all);
    }
    dlclose(handle);
  }

  // Returns where the calls went before, or null if it makes none, or if they cannot be changed.
  void* redirectImport(const link_map& map, const char* name, void* to) const {
    if (map.l_addr != base_) return nullptr;
    const auto* const symbols = table<ElfW(Sym)>(map.l_ld, DT_SYMTAB);
    const auto* const names = table<const char>(map.l_ld, DT_STRTAB);
    const auto* const calls = table<ElfW(Rela)>(map.l_ld, DT_JMPREL);
    if (symbols == nullptr || names == nullptr || calls == nullptr) return nullptr;
    for (size_t i = 0; i < valueOf(map.l_ld, DT_PLTRELSZ) / sizeof *calls; i++) {
      if (std::strcmp(names + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, name) != 0) continue;
      auto* const slot = reinterpret_cast<uintptr_t*>(base_ + calls[i].r_offset);
      const uintptr_t before = load(slot);
      write(slot, reinterpret_cast<uintptr_t>(to));
      return load(slot) == reinterpret_cast<uintptr_t>(to) ? reinterpret_cast<void*>(before) : nullptr;
    }
    return nullptr;
  }

 private:
  static uintptr_t valueOf(const ElfW(Dyn) * dynamic, int64_t tag) {
    while (dynamic->d_tag != DT_NULL && dynamic->d_tag != tag) dynamic++;
    return dynamic->d_tag == tag ? dynamic->d_un.d_val : 0;
  }

  // The linker has added the base to the addresses in most images.
  template <typename Entry>
  Entry* table(const ElfW(Dyn) * dynamic, int64_t tag) const {
    const uintptr_t address = valueOf(dynamic, tag);
    return reinterpret_cast<Entry*>(address != 0 && address < base_ ? base_ + address : address);
  }

  // This is for dlsym(), for calls that are bound when they are first made, and for libraries loaded later.
  void redirectDefinition(const ElfW(Dyn) * dynamic, const Redirection& redirection) const {
    auto* const symbols = table<ElfW(Sym)>(dynamic, DT_SYMTAB);
    const auto* const names = table<const char>(dynamic, DT_STRTAB);
    const auto* const header = table<const uint32_t>(dynamic, DT_GNU_HASH);
    if (symbols == nullptr || names == nullptr || header == nullptr || header[0] == 0) return;
    const uint32_t* const buckets = header + 4 + header[2] * (sizeof(uintptr_t) / sizeof(uint32_t));
    const uint32_t* const chains = buckets + header[0];
    uint32_t hash = 5381;
    for (const char* letter = redirection.name; *letter != '\0'; letter++)
      hash = hash * 33 + static_cast<uint8_t>(*letter);
    for (uint32_t index = buckets[hash % header[0]]; index >= header[1] && index != 0; index++) {
      ElfW(Sym)& symbol = symbols[index];
      if (std::strcmp(names + symbol.st_name, redirection.name) == 0 &&
          base_ + symbol.st_value == reinterpret_cast<uintptr_t>(redirection.from))
        write(&symbol.st_value, reinterpret_cast<uintptr_t>(redirection.to) - base_);
      if ((chains[index - header[1]] & 1) != 0) break;
    }
  }

  // This is for the calls that have been bound already.
  void redirectUses(const ElfW(Rela) * relocations, size_t bytes, const std::vector<Redirection>& all) const {
    for (size_t i = 0; relocations != nullptr && i < bytes / sizeof *relocations; i++) {
      const uintptr_t address = base_ + relocations[i].r_offset;
      if (ELF64_R_SYM(relocations[i].r_info) == 0 || address % sizeof(uintptr_t) != 0) continue;
      auto* const slot = reinterpret_cast<uintptr_t*>(address);
      const uintptr_t target = load(slot);
      for (const Redirection& each : all) {
        if (target == reinterpret_cast<uintptr_t>(each.from))
          write(slot, reinterpret_cast<uintptr_t>(each.to));
      }
    }
  }

  // A relocation may lead to a variable of any size, which a sanitizer would guard.
  [[gnu::no_sanitize_address, gnu::no_sanitize_thread]] static uintptr_t load(const uintptr_t* slot) {
    return *slot;
  }

  void write(uintptr_t* place, uintptr_t value) const {
    const auto pageBytes = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
    const uintptr_t address = reinterpret_cast<uintptr_t>(place) - base_;
    int protection = 0;
    bool isSealed = false;
    for (const ElfW(Phdr) & segment : segments_) {
      const uintptr_t end = segment.p_vaddr + segment.p_memsz;
      if (address < segment.p_vaddr || address >= end) continue;
      // The linker makes the whole pages of this segment read-only.
      if (segment.p_type == PT_GNU_RELRO) isSealed = address < end - end % pageBytes;
      if (segment.p_type != PT_LOAD) continue;
      protection = PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                   ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    }
    if (isSealed) protection &= ~PROT_WRITE;
    void* const page = reinterpret_cast<void*>(base_ + address - address % pageBytes);
    // Older linkers put the symbols on one page with code, which another thread may be running.
    // NOLINTBEGIN(clang-analyzer-security.MmapWriteExec)
    if (protection == 0 || mprotect(page, pageBytes, protection | PROT_WRITE) != 0) return;
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    mprotect(page, pageBytes, protection);
    // NOLINTEND(clang-analyzer-security.MmapWriteExec)
  }

  std::string path_;
  uintptr_t base_;
  std::vector<ElfW(Phdr)> segments_;
};

void (*realExit)(int) = nullptr;
std::atomic<void (*)()> exitHandler{nullptr};
std::atomic<uint32_t> exitingProcess{0};

void exitAfterHandler(int status) {
  // The child of a vfork() shares its parent's memory, and ends this way if its exec() fails.
  if (processId() == exitingProcess) exitHandler.load()();
  realExit(status);
}

std::vector<Image> loadedImages() {
  std::vector<Image> images;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* into) {
        static_cast<std::vector<Image>*>(into)->emplace_back(*info);
        return 0;
      },
      &images);
  return images;
}

}  // namespace

void redirectCalls(const std::vector<Redirection>& all) {
  for (const Image& image : loadedImages()) image.redirect(all);
}

void* redirectImport(const char* library, const char* name, void* to) {
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* before = nullptr;
  if (link_map* map = nullptr; dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0) {
    // Two threads must not change the protection of one page at once.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    for (const Image& image : loadedImages()) {
      if (before == nullptr) before = image.redirectImport(*map, name, to);
    }
  }
  dlclose(handle);
  return before;
}

void onImmediateExit(void (*handler)()) {
  const bool isFirst = exitHandler.exchange(handler) == nullptr;
  exitingProcess = processId();
  void* const library = findLoadedLibrary("libc.so.6");
  void* const real = library != nullptr && isFirst ? findSymbol(library, "_exit") : nullptr;
  if (real == nullptr) return;
  realExit = reinterpret_cast<void (*)(int)>(real);
  void* const ours = reinterpret_cast<void*>(exitAfterHandler);
  redirectCalls({{"_exit", real, ours}, {"_Exit", real, ours}});
}

}  // namespace gpu_tracer::platform
