// Asks NVIDIA's own CUPTI, through native/cuda's declarations, which metrics a chip can sample in one pass.
// That needs no GPU.
//
//   choose_metrics LIBCUPTI CHIP NAME[,NAME...]...
//
// Like the sampler, it takes from each argument the first name that fits with those before. It prints a line
// for each argument: that name, or nothing.

#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <vector>

#include "cuda/pm_sampling_api.h"

namespace {

namespace pm = gpu_tracer::cuda::pm;
using gpu_tracer::cuda::Result;

void* cupti = nullptr;

template <typename Call>
bool call(Call& parameters) {
  parameters.header.size = pm::kSizeOf<Call>;
  return reinterpret_cast<Result (*)(Call*)>(dlsym(cupti, Call::kName))(&parameters) == Result::kSuccess;
}

bool fitsOnePass(const char* chip, std::vector<const char*>& names) {
  pm::CreateHost creation{{}, pm::kSamplingProfiler, chip};
  if (!call(creation)) return false;
  pm::AddMetrics adding{{}, creation.host, names.data(), names.size()};
  pm::GetConfigurationSize size{{}, creation.host};
  bool fits = call(adding) && call(size);
  std::vector<uint8_t> configuration(size.size);
  pm::GetConfiguration getting{{}, creation.host, size.size, configuration.data()};
  pm::CountPasses counting{{}, size.size, configuration.data()};
  fits = fits && call(getting) && call(counting) && counting.passes == 1;
  pm::DestroyHost destruction{{}, creation.host};
  return call(destruction) && fits;
}

}  // namespace

int main(int count, char** arguments) {
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the test names the library.
  cupti = count > 2 ? dlopen(arguments[1], RTLD_NOW) : nullptr;
  if (cupti == nullptr) return 1;
  std::vector<const char*> names;
  for (int i = 3; i < count; i++) {
    const char* name = std::strtok(arguments[i], ",");
    for (; name != nullptr; name = std::strtok(nullptr, ",")) {
      names.push_back(name);
      if (fitsOnePass(arguments[2], names)) break;
      names.pop_back();
    }
    std::puts(name != nullptr ? name : "");
  }
}
