#include "cuda/cupti_library.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <vector>

#include "cuda/driver.h"
#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::cuda {
namespace {

constexpr uint32_t kOldestMajor = 12;
constexpr uint32_t kNewestMajor = 13;

struct CuptiLibrary {
  Cupti functions{};
  std::string path;
  // Why it cannot be used, and what to do; empty if it can.
  std::string failure;
};

uint32_t majorOf(uint32_t cuptiVersion) {
  if (cuptiVersion >= kCuda13) return cuptiVersion / 10000;
  return cuptiVersion >= kCuda12Point0 ? 12 : 11;
}

std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// The 13 of "libcudart.so.13" or "libcudart.so.13.0.48"; 0 if the name has no version of CUDA.
uint32_t majorInName(const std::string& path) {
  const size_t suffix = path.rfind(".so.");
  const uint64_t number = suffix == std::string::npos ? 0 : std::strtoull(&path[suffix + 4], nullptr, 10);
  // CUPTI's own file is named after a year.
  return number < 1000 ? static_cast<uint32_t>(number) : 0;
}

// The path of a library in this process whose file name starts with `name`; empty if there is none.
std::string findLoaded(const std::string& name) {
  for (const std::string& path : platform::loadedLibraries()) {
    if (path.compare(folderOf(path).size(), name.size(), name) == 0) return path;
  }
  return {};
}

std::vector<std::string> toolkitRoots(uint32_t major) {
  std::vector<std::string> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (std::string root = platform::environmentVariable(variable); !root.empty()) roots.push_back(root);
  }
  std::istringstream path(platform::environmentVariable("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) {
    // A relative folder would let the working directory choose the library.
    if (folder.rfind('/', 0) == 0 && platform::fileExists(folder + "/nvcc")) roots.push_back(folder + "/..");
  }
  roots.insert(roots.end(), {"/usr/local/cuda-" + std::to_string(major), "/usr/local/cuda", "/opt/cuda"});
  return roots;
}

// The files to try, best first.
std::vector<std::string> candidates() {
  std::vector<std::string> files;
  // Only one copy in a process sees anything, and the program may want to use its own.
  if (std::string loaded = findLoaded("libcupti.so"); !loaded.empty()) files.push_back(loaded);
  if (std::string chosen = platform::environmentVariable(kCuptiVariable); !chosen.empty()) {
    files.push_back(chosen);
    return files;
  }

  // A CUPTI may be older than the driver, but not newer. If the program's runtime is a shared library, its
  // version is the one to match.
  const std::string runtime = findLoaded("libcudart.so");
  std::vector<uint32_t> majors;
  for (uint32_t major = kNewestMajor; major >= kOldestMajor; major--) {
    if (major > driverVersion() / 1000) continue;
    majors.insert(major == majorInName(runtime) ? majors.begin() : majors.end(), major);
  }

  for (const uint32_t major : majors) {
    const std::string name = "libcupti.so." + std::to_string(major);
    // Beside the runtime: in a toolkit or a conda environment, in an older toolkit, and in Python's packages.
    for (const char* place : {"", "../extras/CUPTI/lib64/", "../../cuda_cupti/lib/"}) {
      if (!runtime.empty()) files.push_back(folderOf(runtime).append(place).append(name));
    }
    for (const std::string& root : toolkitRoots(major)) {
      for (const char* place : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"})
        files.push_back(std::string(root).append(place).append(name));
    }
    // Without a folder, the system looks in its own places.
    files.push_back(name);
  }
  return files;
}

// Returns whether the library has them all.
bool findFunctions(void* library, Cupti& cupti) {
  bool hasAll = true;
  const auto find = [&](auto& function, const char* name) {
    function =
        reinterpret_cast<std::remove_reference_t<decltype(function)>>(platform::findSymbol(library, name));
    hasAll = hasAll && function != nullptr;
  };
  find(cupti.getVersion, "cuptiGetVersion");
  find(cupti.getResultString, "cuptiGetResultString");
  find(cupti.subscribe, "cuptiSubscribe");
  find(cupti.unsubscribe, "cuptiUnsubscribe");
  find(cupti.getCallbackName, "cuptiGetCallbackName");
  find(cupti.enableCallback, "cuptiEnableCallback");
  find(cupti.getDeviceId, "cuptiGetDeviceId");
  find(cupti.getStreamIdEx, "cuptiGetStreamIdEx");
  find(cupti.registerTimestampCallback, "cuptiActivityRegisterTimestampCallback");
  find(cupti.registerCallbacks, "cuptiActivityRegisterCallbacks");
  find(cupti.enable, "cuptiActivityEnable");
  find(cupti.disable, "cuptiActivityDisable");
  find(cupti.flushAll, "cuptiActivityFlushAll");
  find(cupti.getNextRecord, "cuptiActivityGetNextRecord");
  find(cupti.getNumDroppedRecords, "cuptiActivityGetNumDroppedRecords");
  find(cupti.setAttribute, "cuptiActivitySetAttribute");
  find(cupti.enableDomain, "cuptiEnableDomain");
  find(cupti.computeCapabilitySupported, "cuptiComputeCapabilitySupported");
  find(cupti.finalize, "cuptiFinalize");
  const bool hasAllNeeded = hasAll;
  find(cupti.getGraphExecId, "cuptiGetGraphExecId");
  cupti.library = library;
  return hasAllNeeded;
}

std::string adviceToChoose() {
  return std::string("set ") + kCuptiVariable + " to the path of a libcupti.so of CUDA " +
         std::to_string(kOldestMajor) + " or " + std::to_string(kNewestMajor) + ".";
}

// `gpu` is a text such as "the GPU".
std::string explainUnknownGpu(const CuptiLibrary& library, const std::string& gpu) {
  return library.path + " does not support " + gpu +
         ". Install the CUPTI of a CUDA release that supports it, with the toolkit or as conda-forge's "
         "cuda-cupti, or set " +
         kCuptiVariable + " to the path of such a libcupti.so.";
}

// Why CUPTI refused to start, and what to do.
std::string explainRefusal(const CuptiLibrary& library, Result result) {
  switch (result) {
    case Result::kMultipleSubscribers:
      return "another profiler or debugger, such as Nsight or torch.profiler, is using CUPTI, which serves "
             "only "
             "one at a time. Run the program without the other.";
    case Result::kInsufficientPrivileges:
    case Result::kVirtualizedInsufficientPrivileges:
      return kNoPermission;
    case Result::kInvalidDevice:
      return explainUnknownGpu(library, "this GPU");
    case Result::kNotInitialized:
      return library.path + " does not work with this driver, which is for CUDA " + describeDriverVersion() +
             ". Update the driver, or " + adviceToChoose();
    default:
      const char* name = "an unknown error";
      library.functions.getResultString(result, &name);
      return library.path + " failed with " + name + ". Update the driver, or " + adviceToChoose();
  }
}

// A CUPTI that does not know the GPU may start without an error, and then record nothing or crash. Returns
// why it cannot be used, or an empty string.
std::string checkGpus(const CuptiLibrary& library, const std::vector<ComputeCapability>& gpus) {
  const auto isUnknown = [&library](ComputeCapability gpu) {
    int isSupported = 1;
    library.functions.computeCapabilitySupported(gpu.major, gpu.minor, &isSupported);
    return isSupported == 0;
  };
  const auto unknown = std::find_if(gpus.begin(), gpus.end(), isUnknown);
  const bool mayBeHidden =
      !isDriverStarted() && !platform::environmentVariable("CUDA_VISIBLE_DEVICES").empty();
  if (unknown == gpus.end() || (mayBeHidden && !std::all_of(gpus.begin(), gpus.end(), isUnknown))) return {};
  return explainUnknownGpu(library, "GPUs of compute capability " + std::to_string(unknown->major) + "." +
                                        std::to_string(unknown->minor));
}

CuptiLibrary inspect(void* handle, const std::string& file) {
  CuptiLibrary library;
  library.path = file.find('/') != std::string::npos ? file : findLoaded(file);
  // Some versions crash in their first call if they cannot use the driver.
  if (majorInName(library.path) > driverVersion() / 1000) {
    library.failure = explainRefusal(library, Result::kNotInitialized);
    return library;
  }
  const bool hasAll = findFunctions(handle, library.functions);
  uint32_t& version = library.functions.version;
  const bool hasVersion =
      library.functions.getVersion != nullptr && library.functions.getVersion(&version) == Result::kSuccess;
  if (hasVersion && majorOf(version) < kOldestMajor) {
    library.failure = library.path + " is from before CUDA " + std::to_string(kOldestMajor) +
                      ", and its records have another layout. Use a newer CUDA, or " + adviceToChoose();
  } else if (hasVersion && majorOf(version) > kNewestMajor) {
    library.failure = library.path + " is from CUDA " + std::to_string(majorOf(version)) +
                      ", and the layout of its records is unknown. Upgrade gpu-tracer, or " +
                      adviceToChoose();
  } else if (!hasVersion || !hasAll) {
    library.failure = library.path + " is not a working CUPTI. Install it again, or " + adviceToChoose();
  }
  return library;
}

}  // namespace

std::string startCupti(const std::function<Result(const Cupti&)>& start, bool samplesCounters) {
  if (platform::environmentVariable(kCuptiVariable) == "off")
    return std::string(kCuptiVariable) + " is \"off\". Unset it.";
  const std::vector<std::string> files = candidates();
  if (files.empty()) {
    return "the driver supports only CUDA " + describeDriverVersion() + ". Update it to one for CUDA " +
           std::to_string(kOldestMajor) + " or later.";
  }
  std::optional<std::vector<ComputeCapability>> gpus;
  std::string firstFailure;
  std::string loadError;
  for (const std::string& file : files) {
    std::string error;
    void* const handle = platform::loadLibrary(file.c_str(), error);
    if (handle == nullptr) {
      if (loadError.empty() && (files.size() == 1 || platform::fileExists(file))) loadError = error;
      continue;
    }
    CuptiLibrary library = inspect(handle, file);
    if (library.failure.empty() && samplesCounters && library.functions.version < kCuda12Point6) {
      library.failure = library.path + " is from before CUDA 12.6, and cannot sample. Install a newer one, " +
                        "with the toolkit or as conda-forge's cuda-cupti, or set " + kCuptiVariable +
                        " to its path.";
    }
    if (library.failure.empty())
      library.failure = checkGpus(library, gpus ? *gpus : gpus.emplace(computeCapabilities()));
    if (library.failure.empty()) {
      const Result result = start(library.functions);
      if (result == Result::kSuccess) return {};
      library.failure = explainRefusal(library, result);
      // No other copy would fare better.
      if (result != Result::kInvalidDevice) return firstFailure.empty() ? library.failure : firstFailure;
      // Until then the driver refuses every other copy.
      library.functions.finalize();
    } else {
      platform::unloadLibrary(handle);
    }
    if (firstFailure.empty()) firstFailure = library.failure;
  }
  if (!firstFailure.empty()) return firstFailure;
  return "NVIDIA's tracing library, CUPTI, " +
         (loadError.empty() ? "was not found" : "cannot be loaded (" + loadError + ")") +
         ". Install it with the CUDA toolkit, or as conda-forge's cuda-cupti, or " + adviceToChoose();
}

}  // namespace gpu_tracer::cuda
