#include "cuda/loaded_code.h"

#include <algorithm>

#include "cuda/cubin.h"

namespace gpu_tracer::cuda {
namespace {

bool fits(const LoadedCode::Code& code, uint32_t recordedRegisters) {
  constexpr uint32_t kLeastRecorded = 16;
  return code.registers != 0 && std::max(code.registers, kLeastRecorded) == recordedRegisters;
}

}  // namespace

void LoadedCode::addModule(std::string_view cubin) {
  const std::vector<CubinFunction> functions = readFunctions(cubin);
  const std::lock_guard lock(mutex_);
  for (const CubinFunction& function : functions) {
    Compilations& known = byName_[std::hash<std::string_view>{}(function.name)];
    const auto isEqual = [&function](const Code& code) { return code.hash == function.codeHash; };
    if (std::none_of(known.codes.begin(), known.codes.end(), isEqual))
      known.codes.push_back({function.codeHash, function.registers});
    if (!function.launchesWork) continue;
    known.launchesWork = true;
    anyLaunchesWork_ = true;
  }
}

LoadedCode::Compilations* LoadedCode::find(std::string_view name) {
  const auto known = byName_.find(std::hash<std::string_view>{}(name));
  return known != byName_.end() ? &known->second : nullptr;
}

bool LoadedCode::launchesWork(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const Compilations* const known = find(name);
  return known != nullptr && known->launchesWork;
}

bool LoadedCode::knows(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return find(name) != nullptr;
}

uint32_t LoadedCode::countCodes(std::string_view name, uint32_t recordedRegisters) {
  const std::lock_guard lock(mutex_);
  const Compilations* const known = find(name);
  if (known == nullptr) return 0;
  return static_cast<uint32_t>(std::count_if(known->codes.begin(), known->codes.end(), [&](const Code& code) {
    return fits(code, recordedRegisters);
  }));
}

std::optional<LoadedCode::Code> LoadedCode::takeCode(std::string_view name, uint32_t recordedRegisters) {
  const std::lock_guard lock(mutex_);
  Compilations* const known = find(name);
  if (known == nullptr || known->taken == known->codes.size()) return std::nullopt;
  const auto next = known->codes.begin() + static_cast<ptrdiff_t>(known->taken++);
  const auto fitting =
      std::find_if(next, known->codes.end(), [&](const Code& code) { return fits(code, recordedRegisters); });
  if (fitting == known->codes.end()) return Code{next->hash, recordedRegisters};
  std::rotate(next, fitting, fitting + 1);
  return *next;
}

}  // namespace gpu_tracer::cuda
