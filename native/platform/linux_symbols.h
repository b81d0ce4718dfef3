#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gpu_tracer::platform {

// The functions in the symbol table of an ELF file, which include those that it does not export unless it is
// stripped. A file that cannot be read has none.
class ElfFunctions {
 public:
  explicit ElfFunctions(const std::string& path);

  // The function at this offset in the file, without its parameters. It is empty if there is none.
  std::string nameAt(uint64_t offset) const;

 private:
  struct Function {
    uint64_t offset;
    uint64_t bytes;
    uint32_t name;
  };

  // Sorted by offset.
  std::vector<Function> functions_;
  std::vector<char> names_;
};

// Says which function of this process lies at an address. It does not ask the dynamic linker, whose lock a
// thread of the program may hold for long. One thread.
class LoadedSymbols {
 public:
  struct Place {
    std::string library;
    std::string function;
    bool isInThisLibrary = false;
  };

  // `timeNs` is when code ran there.
  Place find(uint64_t address, uint64_t timeNs);

 private:
  struct Mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
    std::string path;
  };

  void readMappings();
  const Mapping* mappingAt(uint64_t address) const;

  // Those that hold code, sorted by address.
  std::vector<Mapping> mappings_;
  uint64_t readNs_ = 0;
  // By path and inode.
  std::map<std::pair<std::string, uint64_t>, ElfFunctions> files_;
};

}  // namespace gpu_tracer::platform
