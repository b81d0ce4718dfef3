#include "cuda/loaded_code.h"

#include <algorithm>

#include "cuda/cubin.h"

namespace gpu_tracer::cuda {

void LoadedCode::addModule(std::string_view cubin) {
  const std::vector<CubinFunction> functions = readFunctions(cubin);
  const std::lock_guard lock(mutex_);
  for (const CubinFunction& function : functions) {
    Compilations& known = byName_[std::hash<std::string_view>{}(function.name)];
    std::vector<uint64_t>& hashes = known.codeHashes;
    if (std::find(hashes.begin(), hashes.end(), function.codeHash) == hashes.end())
      hashes.push_back(function.codeHash);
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

std::optional<uint64_t> LoadedCode::takeCodeHash(std::string_view name) {
  const std::lock_guard lock(mutex_);
  Compilations* const known = find(name);
  if (known == nullptr || known->taken == known->codeHashes.size()) return std::nullopt;
  return known->codeHashes[known->taken++];
}

}  // namespace gpu_tracer::cuda
