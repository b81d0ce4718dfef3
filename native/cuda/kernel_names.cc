#include "cuda/kernel_names.h"

#include <algorithm>

#include "cuda/demangle.h"
#include "cuda/short_name.h"

namespace gpu_tracer::cuda {
namespace {

// A program may load one module again and again, and each time its names may have other addresses.
constexpr size_t kMaxCompilations = 1024;

constexpr const char* kDynamicShared = "Dynamic shared memory";

void addStatistic(KernelFacts& facts, const std::string& name, uint32_t value, const char* description) {
  facts.numbers.emplace_back("statistic:" + name, value);
  facts.texts.emplace_back("description:" + name, description);
}

std::string blockOf(const KernelRun& run) {
  return std::to_string(run.block[0]) + "," + std::to_string(run.block[1]) + "," +
         std::to_string(run.block[2]);
}

KernelFacts factsOf(const KernelRun& run, uint32_t registers, const std::string& wholeName) {
  KernelFacts facts;
  facts.texts = {{"entryPoint", wholeName}, {"workgroupSize", blockOf(run)}};
  facts.numbers = {{"onlyMachineCode", 1}};
  addStatistic(facts, "Registers", registers, "For each thread");
  addStatistic(facts, "Static shared memory", run.staticSharedBytes, "Bytes for each block");
  addStatistic(facts, kDynamicShared, run.dynamicSharedBytes, "Bytes for each block, in the largest launch");
  addStatistic(facts, "Local memory", run.localBytesPerThread, "Bytes for each thread");
  return facts;
}

uint64_t hashOf(std::initializer_list<uint64_t> numbers) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(uint64_t)});
}

}  // namespace

LoadedCode::Code KernelNames::codeOf(const KernelRun& run, const void* nameInDriver) {
  std::vector<Compilation>& all = compilations_[run.name];
  const auto isAlike = [&run](const Compilation& each) {
    return each.registers == run.registers && each.staticSharedBytes == run.staticSharedBytes;
  };
  for (Compilation& each : all) {
    if (each.nameInCupti != run.nameInCupti || !isAlike(each)) continue;
    if (each.nameInDriver == nullptr) each.nameInDriver = nameInDriver;
    if (nameInDriver == nullptr || each.nameInDriver == nameInDriver) return each.code;
  }

  // It is new code if any has been loaded that has not run. If its module is unknown, it may be.
  const std::optional<LoadedCode::Code> loaded = code_.takeCode(*run.name, run.registers);
  const auto alike = std::find_if(all.rbegin(), all.rend(), isAlike);
  const auto place = static_cast<uint64_t>(std::count_if(all.begin(), all.end(), isAlike));
  LoadedCode::Code code = loaded.value_or(LoadedCode::Code{place, run.registers});
  code.hash = hashOf({std::hash<std::string>{}(*run.name), run.registers, run.staticSharedBytes, code.hash});
  if (!loaded && alike != all.rend() && code_.knows(*run.name)) code = alike->code;
  if (all.size() == kMaxCompilations) all.erase(all.begin());
  all.push_back({run.nameInCupti, nameInDriver, run.registers, run.staticSharedBytes, code});
  return code;
}

NameId KernelNames::nameOf(const KernelRun& run, const void* nameInDriver) {
  if (run.name == nullptr) return Names::kOther;
  // Before CUPTI 13, the node of a graph may be any of these. Their runs are then a kernel of their own.
  const uint32_t candidates =
      nameInDriver == nullptr && cupti_.version < kCuda13 ? code_.countCodes(*run.name, run.registers) : 1;
  const LoadedCode::Code code = candidates > 1
                                    ? LoadedCode::Code{hashOf({std::hash<std::string>{}(*run.name),
                                                               run.registers, run.staticSharedBytes}),
                                                       run.registers}
                                    : codeOf(run, nameInDriver);
  // The block's size is part of a kernel here, as a workgroup's size is in the other APIs.
  const uint64_t identity = hashOf({code.hash, run.block[0], run.block[1], run.block[2]});
  auto known = kernels_.find(identity);
  if (known == kernels_.end()) {
    if (kernels_.size() == kMaxNames) return Names::kOther;
    const std::string whole = demangle(*run.name);
    const KernelId id = process_.kernels().intern(identity, [&] {
      KernelFacts facts = factsOf(run, code.registers, whole);
      if (candidates > 1)
        addStatistic(facts, "Compilations", candidates,
                     "These runs may be of any of them. CUPTI 13 tells them apart");
      return facts;
    });
    const NameId name = process_.names().intern(whole == *run.name ? whole : shortName(whole), id);
    known = kernels_.emplace(identity, KnownKernel{id, name, run.dynamicSharedBytes}).first;
  }
  KnownKernel& kernel = known->second;
  if (run.dynamicSharedBytes > kernel.mostDynamicSharedBytes) {
    kernel.mostDynamicSharedBytes = run.dynamicSharedBytes;
    KernelFacts facts;
    facts.numbers = {{std::string("statistic:") + kDynamicShared, run.dynamicSharedBytes}};
    process_.kernels().addFacts(kernel.id, facts);
  }
  return kernel.name;
}

}  // namespace gpu_tracer::cuda
