// Feeds the SPIR-V name reader sound and damaged modules: spirv_fuzz SEED RUNS
// Each lies in an allocation of its exact size, so that AddressSanitizer sees any read past its end.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>

#include "vulkan/layer/kernels/spirv.h"

namespace {

using gpu_tracer::layer::EntryPoint;
using gpu_tracer::layer::hashBytes;
using gpu_tracer::layer::readEntryPoints;
using Words = std::vector<uint32_t>;
using Bytes = std::vector<char>;

constexpr uint32_t kOpName = 5;
constexpr uint32_t kOpEntryPoint = 15;
constexpr uint32_t kOpFunction = 54;
constexpr size_t kMaxEntryPoints = 256;

void require(bool holds, const char* property) {
  if (holds) return;
  (void)std::fprintf(stderr, "It does not hold that %s.\n", property);
  std::abort();
}

void addInstruction(Words& module, uint32_t opcode, Words operands, const std::string& text) {
  const size_t before = operands.size();
  operands.resize(before + text.size() / 4 + 1);
  std::memcpy(&operands[before], text.data(), text.size());
  module.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | opcode);
  module.insert(module.end(), operands.begin(), operands.end());
}

Bytes assemble(const std::vector<EntryPoint>& entryPoints) {
  Words module = {0x07230203, 0x00010000, 0, 1000, 0};
  for (uint32_t id = 0; id < entryPoints.size(); id++) {
    addInstruction(module, kOpEntryPoint, {entryPoints[id].model, id}, entryPoints[id].name);
  }
  for (uint32_t id = 0; id < entryPoints.size(); id++) {
    addInstruction(module, kOpName, {id + 500}, "a variable");
    addInstruction(module, kOpName, {id}, entryPoints[id].functionName);
  }
  // A workgroup size in each of its forms: an execution mode, a mode with ids, and a built-in constant.
  module.insert(module.end(), {6 << 16 | 16, 0, 17, 8, 4, 2, 6 << 16 | 331, 1, 38, 900, 900, 900});
  module.insert(module.end(), {4 << 16 | 71, 900, 1, 7, 4 << 16 | 71, 901, 11, 25});
  module.insert(module.end(), {4 << 16 | 50, 800, 900, 64, 6 << 16 | 51, 801, 901, 900, 900, 900});
  addInstruction(module, kOpFunction, {1, 2, 3}, "");
  const auto* first = reinterpret_cast<const char*>(module.data());
  return {first, first + 4 * module.size()};
}

class Fuzzer {
 public:
  explicit Fuzzer(unsigned long seed) : random_(seed) {}

  // Returns how many entry points the damaged module still gave.
  size_t run() {
    std::vector<EntryPoint> planted(below(200) == 0 ? kMaxEntryPoints + 10 : below(5));
    for (EntryPoint& each : planted) each = {text(), text(), static_cast<uint32_t>(below(7)), {}};
    Bytes module = assemble(planted);
    planted.resize(std::min(planted.size(), kMaxEntryPoints));
    const auto same = [](const EntryPoint& a, const EntryPoint& b) {
      return a.name == b.name && a.functionName == b.functionName && a.model == b.model;
    };
    const std::vector<EntryPoint> sound = readEntryPoints(module.data(), module.size());
    require(std::equal(sound.begin(), sound.end(), planted.begin(), planted.end(), same),
            "a sound module gives its entry points");

    for (size_t edits = 1 + below(4); edits > 0 && !module.empty(); edits--) damage(module);
    const Bytes exact(module.begin(), module.end());
    const std::vector<EntryPoint> found = readEntryPoints(exact.data(), exact.size());
    const std::string_view all(exact.data(), exact.size());
    for (const EntryPoint& each : found) {
      require(all.find(each.name) != all.npos && all.find(each.functionName) != all.npos,
              "names come from the module");
    }
    require(hashBytes(exact.data(), exact.size()) == hashBytes(module.data(), module.size()),
            "a hash depends on the module's bytes alone");
    return found.size();
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }

  std::string text() {
    std::string result(below(13), '\0');
    for (char& each : result) each = static_cast<char>(1 + below(255));
    return result;
  }

  void damage(Bytes& module) {
    constexpr std::array<uint16_t, 8> kHalves = {0, 1, 2, 3, kOpName, kOpEntryPoint, 0x7fff, 0xffff};
    const size_t at = below(module.size());
    const size_t way = below(4);
    if (way == 0) {
      module.resize(at);
    } else if (way == 1) {
      module[at] = static_cast<char>(below(256));
    } else if (way == 2) {
      std::replace(module.begin() + static_cast<ptrdiff_t>(at), module.end(), '\0', 'x');
    } else if ((at | 1) < module.size()) {
      // An opcode or a word count.
      std::memcpy(&module[at & ~size_t{1}], &kHalves.at(below(kHalves.size())), 2);
    }
  }

  std::mt19937_64 random_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    (void)std::fputs("usage: spirv_fuzz SEED RUNS\n", stderr);
    return 2;
  }
  Fuzzer fuzzer(std::strtoul(argv[1], nullptr, 10));
  size_t found = 0;
  for (unsigned long runs = std::strtoul(argv[2], nullptr, 10); runs > 0; runs--) found += fuzzer.run();
  std::printf("%zu\n", found);
  return 0;
}
