#include "cuda/cubin.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace gpu_tracer::cuda {
namespace {

// A row of the section ".nv.callgraph". Both are numbers of symbols, except in the row that starts a part.
struct CallRow {
  uint32_t caller;
  int32_t callee;
};
constexpr int32_t kDirectCalls = -1;
// The rows of these two parts have a function, and a number for a signature.
constexpr int32_t kAddressesTaken = -2;
constexpr int32_t kIndirectCalls = -3;
// Stands for any function that is called through a pointer.
constexpr uint32_t kAnyPointer = UINT32_MAX;

// It is empty if it would not lie inside `bytes`.
std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.substr(offset, size)
                                                                 : std::string_view{};
}

template <typename Entry>
std::vector<Entry> entriesOf(std::string_view bytes) {
  std::vector<Entry> entries(bytes.size() / sizeof(Entry));
  bytes.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(Entry));
  return entries;
}

std::string_view textAt(std::string_view table, size_t offset) {
  const std::string_view rest = table.substr(std::min(offset, table.size()));
  return rest.substr(0, rest.find('\0'));
}

// Reads the section ".nv.info". The result is by the number of a function's symbol.
std::map<uint32_t, uint32_t> registersIn(std::string_view info) {
  struct Attribute {
    uint8_t format;
    uint8_t type;
    uint16_t size;
  };
  constexpr uint8_t kHasContents = 4;
  constexpr uint8_t kRegisterCount = 0x2f;
  std::map<uint32_t, uint32_t> registers;
  for (size_t at = 0; at + sizeof(Attribute) <= info.size();) {
    Attribute attribute{};
    std::memcpy(&attribute, &info[at], sizeof attribute);
    const size_t size = attribute.format == kHasContents ? attribute.size : 0;
    at += sizeof attribute + size;
    if (attribute.type != kRegisterCount) continue;
    const auto words = entriesOf<uint32_t>(slice(info, at - size, size));
    if (words.size() == 2) registers[words[0]] = words[1];
  }
  return registers;
}

// The functions of CUDA's device runtime that put work into a stream.
bool isLauncher(std::string_view name) {
  constexpr std::string_view kStarts[] = {"cudaGraphLaunch", "cudaLaunchDevice", "cudaMemcpy",
                                          "cudaMemset",      "__cudaCDP2Launch", "__cudaCDP2Memcpy",
                                          "__cudaCDP2Memset"};
  return std::any_of(std::begin(kStarts), std::end(kStarts),
                     [name](std::string_view start) { return name.substr(0, start.size()) == start; });
}

// Adds all the functions that lead to one of `functions`.
void addCallers(std::set<uint32_t>& functions, std::string_view callGraph) {
  std::multimap<uint32_t, uint32_t> callers;
  int32_t part = 0;
  for (const auto& [caller, callee] : entriesOf<CallRow>(callGraph)) {
    if (callee < 0) {
      part = callee;
    } else if (part == kDirectCalls) {
      callers.emplace(static_cast<uint32_t>(callee), caller);
    } else if (part == kAddressesTaken) {
      callers.emplace(caller, kAnyPointer);
    } else if (part == kIndirectCalls) {
      callers.emplace(kAnyPointer, caller);
    }
  }
  for (std::vector<uint32_t> next(functions.begin(), functions.end()); !next.empty();) {
    auto [each, end] = callers.equal_range(next.back());
    for (next.pop_back(); each != end; ++each) {
      if (functions.insert(each->second).second) next.push_back(each->second);
    }
  }
}

}  // namespace

std::vector<CubinFunction> readFunctions(std::string_view cubin) {
  const auto headers = entriesOf<Elf64_Ehdr>(slice(cubin, 0, sizeof(Elf64_Ehdr)));
  if (headers.empty() || cubin.substr(0, SELFMAG) != ELFMAG) return {};
  const Elf64_Ehdr& header = headers.front();
  const auto sections =
      entriesOf<Elf64_Shdr>(slice(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  const auto contentsOf = [&](size_t index) {
    return index < sections.size() ? slice(cubin, sections[index].sh_offset, sections[index].sh_size)
                                   : std::string_view{};
  };

  std::vector<Elf64_Sym> symbols;
  std::string_view names;
  std::string_view callGraph;
  std::map<uint32_t, uint32_t> registers;
  for (size_t index = 0; index < sections.size(); index++) {
    const Elf64_Shdr& section = sections[index];
    const std::string_view name = textAt(contentsOf(header.e_shstrndx), section.sh_name);
    if (name == ".nv.callgraph") callGraph = contentsOf(index);
    if (name == ".nv.info") registers = registersIn(contentsOf(index));
    if (section.sh_type != SHT_SYMTAB) continue;
    symbols = entriesOf<Elf64_Sym>(contentsOf(index));
    names = contentsOf(section.sh_link);
  }

  const auto isFunction = [&](uint32_t index) { return ELF64_ST_TYPE(symbols[index].st_info) == STT_FUNC; };
  std::set<uint32_t> launchers;
  for (uint32_t index = 0; index < symbols.size(); index++) {
    if (isFunction(index) && isLauncher(textAt(names, symbols[index].st_name))) launchers.insert(index);
  }
  if (!launchers.empty()) addCallers(launchers, callGraph);

  std::vector<CubinFunction> functions;
  for (uint32_t index = 0; index < symbols.size(); index++) {
    // A kernel starts its own section. The functions that only it calls follow in the same one.
    const Elf64_Sym& symbol = symbols[index];
    if (!isFunction(index) || symbol.st_shndx == SHN_UNDEF || symbol.st_value != 0) continue;
    functions.push_back({textAt(names, symbol.st_name),
                         std::hash<std::string_view>{}(contentsOf(symbol.st_shndx)), registers[index],
                         launchers.count(index) > 0});
  }
  return functions;
}

}  // namespace gpu_tracer::cuda
