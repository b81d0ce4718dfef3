// The stand-in driver's compiler. It finds the functions of a PTX text, and puts them into a cubin.

#pragma once

#include <elf.h>

#include <array>
#include <string>
#include <vector>

#include "tool.h"

namespace stand_in {

// Each has the text from its name up to the next. One that is only declared has none.
inline std::vector<CUfunc_st> functionsOf(const std::string& ptx) {
  std::vector<CUfunc_st> functions;
  const auto nextFrom = [&ptx](size_t at) {
    return std::min(ptx.find(".entry ", at), ptx.find(".func ", at));
  };
  for (size_t at = nextFrom(0); at != std::string::npos; at = nextFrom(at + 1)) {
    size_t name = ptx.find(' ', at) + 1;
    if (ptx[name] == '(') name = ptx.find(") ", name) + 2;
    const std::string text = ptx.substr(name, nextFrom(at + 1) - name);
    const bool isDefined = text.find('{') < text.find(';');
    functions.push_back({text.substr(0, text.find('(')), isDefined ? text.substr(0, text.rfind('}')) : ""});
  }
  return functions;
}

// It has the sections that nvcc's have for the symbols, the calls, the registers and each function's code.
inline std::string cubinOf(const std::vector<CUfunc_st>& functions) {
  const auto bytesOf = [](const auto& value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  std::string file(sizeof(Elf64_Ehdr), '\0');
  std::string names(1, '\0');
  const auto addName = [&names](const std::string& name) {
    names += name + '\0';
    return static_cast<uint32_t>(names.size() - name.size() - 1);
  };
  std::vector<Elf64_Shdr> sections(2);
  const auto section = [&](uint32_t name, uint32_t type, const std::string& contents) {
    file += contents;
    return Elf64_Shdr{name, type, 0, 0, file.size() - contents.size(), contents.size(), 1, 0, 1, 0};
  };
  const auto callRow = [&](size_t caller, int64_t callee) {
    return bytesOf(static_cast<uint32_t>(caller)) + bytesOf(static_cast<int32_t>(callee));
  };

  std::string symbols = bytesOf(Elf64_Sym{});
  std::string calls = callRow(0, -1);
  std::string info;
  for (size_t caller = 0; caller < functions.size(); caller++) {
    const auto& [name, ptx] = functions[caller];
    if (!ptx.empty()) sections.push_back(section(addName(".text." + name), SHT_PROGBITS, ptx));
    const auto place = static_cast<uint16_t>(ptx.empty() ? SHN_UNDEF : sections.size() - 1);
    symbols +=
        bytesOf(Elf64_Sym{addName(name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, place, 0, ptx.size()});
    constexpr uint32_t kRegisterCount = 0x00082f04;
    info +=
        bytesOf(std::array{kRegisterCount, static_cast<uint32_t>(caller + 1), functions[caller].registers()});
    for (size_t callee = 0; callee < functions.size(); callee++) {
      if (ptx.find(" " + functions[callee].name + ",") != std::string::npos)
        calls += callRow(caller + 1, static_cast<int64_t>(callee + 1));
    }
  }
  calls += callRow(0, -2) + callRow(0, -3) + callRow(0, -4);
  sections.push_back(section(addName(".nv.callgraph"), SHT_LOPROC + 1, calls));
  sections.push_back(section(addName(".nv.info"), SHT_LOPROC, info));
  sections.push_back(section(addName(".symtab"), SHT_SYMTAB, symbols));
  const uint32_t ownName = addName(".strtab");
  sections[1] = section(ownName, SHT_STRTAB, names);

  Elf64_Ehdr header{};
  std::string(ELFMAG).copy(reinterpret_cast<char*>(header.e_ident), SELFMAG);
  header.e_shoff = file.size();
  header.e_shnum = static_cast<uint16_t>(sections.size());
  header.e_shstrndx = 1;
  for (const Elf64_Shdr& each : sections) file += bytesOf(each);
  return file.replace(0, sizeof header, bytesOf(header));
}

}  // namespace stand_in
