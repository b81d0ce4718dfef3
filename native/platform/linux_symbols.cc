#include "platform/linux_symbols.h"

#include <cxxabi.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "platform/platform.h"

namespace gpu_tracer::platform {
namespace {

// A library may be unloaded, and another one loaded in its place.
constexpr uint64_t kMappingsLastNs = 250'000'000;

// It copies what it reads, because reading a mapped file that was cut short would end the process.
class ReadOnlyFile {
 public:
  explicit ReadOnlyFile(const std::string& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  ReadOnlyFile(const ReadOnlyFile&) = delete;
  ReadOnlyFile& operator=(const ReadOnlyFile&) = delete;
  ~ReadOnlyFile() {
    if (file_ >= 0) ::close(file_);
  }

  // The result is empty unless the file has all those bytes.
  template <typename Entry>
  std::vector<Entry> table(uint64_t offset, uint64_t bytes) const {
    struct stat status{};
    if (file_ < 0 || fstat(file_, &status) != 0 || bytes > static_cast<uint64_t>(status.st_size)) return {};
    std::vector<Entry> entries(bytes / sizeof(Entry));
    const size_t wanted = entries.size() * sizeof(Entry);
    if (pread(file_, entries.data(), wanted, static_cast<off_t>(offset)) != static_cast<ssize_t>(wanted))
      return {};
    return entries;
  }

  std::string text() const {
    std::string all;
    std::array<char, 4096> part{};
    for (ssize_t size = 0; file_ >= 0 && (size = read(file_, part.data(), part.size())) > 0;)
      all.append(part.data(), static_cast<size_t>(size));
    return all;
  }

 private:
  const int file_;
};

// "ns::f" for the symbol of "ns::f(int) const", and for those of its parts that the compiler has split off.
std::string functionOfSymbol(std::string symbol) {
  symbol.erase(std::min(symbol.find('.', 1), symbol.size()));
  if (symbol.rfind("_Z", 0) != 0) return symbol;
  const std::unique_ptr<char, void (*)(void*)> whole(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!whole) return symbol;
  const std::string_view name = whole.get();
  size_t depth = 0;
  for (size_t at = name.rfind(')'); at < name.size(); at--) {
    if (name[at] == ')') depth++;
    if (name[at] == '(' && --depth == 0) return std::string(name.substr(0, at));
  }
  return std::string(name);
}

}  // namespace

ElfFunctions::ElfFunctions(const std::string& path) {
  if (!isRegularFile(path)) return;
  const ReadOnlyFile file(path);
  const auto headers = file.table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
  if (headers.empty() || std::memcmp(headers[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      headers[0].e_ident[EI_CLASS] != ELFCLASS64)
    return;
  const auto sections = file.table<Elf64_Shdr>(headers[0].e_shoff, headers[0].e_shnum * sizeof(Elf64_Shdr));
  const Elf64_Shdr* symbols = nullptr;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && symbols == nullptr))
      symbols = &section;
  }
  if (symbols == nullptr || symbols->sh_link >= sections.size()) return;
  names_ = file.table<char>(sections[symbols->sh_link].sh_offset, sections[symbols->sh_link].sh_size);
  names_.push_back('\0');
  for (const Elf64_Sym& symbol : file.table<Elf64_Sym>(symbols->sh_offset, symbols->sh_size)) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF ||
        symbol.st_shndx >= sections.size() || symbol.st_name >= names_.size())
      continue;
    const Elf64_Shdr& section = sections[symbol.st_shndx];
    functions_.push_back(
        {symbol.st_value - section.sh_addr + section.sh_offset, symbol.st_size, symbol.st_name});
  }
  std::sort(functions_.begin(), functions_.end(),
            [](const Function& a, const Function& b) { return a.offset < b.offset; });
}

std::string ElfFunctions::nameAt(uint64_t offset) const {
  const auto after = std::partition_point(functions_.begin(), functions_.end(),
                                          [offset](const Function& each) { return each.offset <= offset; });
  if (after == functions_.begin()) return {};
  const Function& function = *std::prev(after);
  return offset - function.offset < function.bytes ? functionOfSymbol(&names_[function.name]) : "";
}

LoadedSymbols::Place LoadedSymbols::find(uint64_t address, uint64_t timeNs) {
  if (timeNs > readNs_ + (mappingAt(address) != nullptr ? kMappingsLastNs : 0)) readMappings();
  const Mapping* mapping = mappingAt(address);
  if (mapping == nullptr) return {};
  if (mapping == mappingAt(reinterpret_cast<uintptr_t>(&functionOfSymbol))) return {{}, {}, true};
  const std::string& path = mapping->path;
  const std::string library = path.substr(path.rfind('/') + 1);
  if (path.rfind('/', 0) != 0) return {library, {}};
  // The path of a file that has been replaced ends in " (deleted)", so the new file's symbols are not read.
  const ElfFunctions& functions = files_.try_emplace({path, mapping->inode}, path).first->second;
  return {library, functions.nameAt(address - mapping->start + mapping->offset)};
}

// A line is "start-end permissions offset device inode path".
void LoadedSymbols::readMappings() {
  readNs_ = hostNs();
  mappings_.clear();
  std::string lines = ReadOnlyFile("/proc/self/maps").text();
  char* rest = nullptr;
  for (char* at = strtok_r(lines.data(), "\n", &rest); at != nullptr; at = strtok_r(nullptr, "\n", &rest)) {
    const char* permissions = std::strchr(at, ' ');
    if (permissions == nullptr || std::strlen(permissions) < 6 || permissions[3] != 'x') continue;
    Mapping& mapping = mappings_.emplace_back();
    mapping.start = std::strtoull(at, &at, 16);
    mapping.end = std::strtoull(at + 1, nullptr, 16);
    mapping.offset = std::strtoull(permissions + 5, &at, 16);
    at += std::strspn(at, " ");
    mapping.inode = std::strtoull(at + std::strcspn(at, " "), &at, 10);
    mapping.path = at + std::strspn(at, " ");
  }
}

const LoadedSymbols::Mapping* LoadedSymbols::mappingAt(uint64_t address) const {
  const auto found = std::partition_point(mappings_.begin(), mappings_.end(),
                                          [address](const Mapping& each) { return each.end <= address; });
  return found != mappings_.end() && found->start <= address ? &*found : nullptr;
}

}  // namespace gpu_tracer::platform
