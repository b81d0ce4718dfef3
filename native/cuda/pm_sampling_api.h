// The part of CUPTI's interface that samples a GPU's performance monitors, as CUDA 12.6 introduced it. Later
// versions take the same structures. test/cuda/stand-in/layout_check.cc compares them with NVIDIA's headers.
//
// Each structure is the argument of the function that it names.

#pragma once

#include "cuda/cupti_api.h"

namespace gpu_tracer::cuda::pm {

// The start of every structure.
struct Header {
  size_t size = 0;
  void* reserved = nullptr;
};

// CUPTI refuses a size that includes the padding after the last member.
template <typename Call>
constexpr size_t kSizeOf = sizeof(Call);

struct Initialize {
  static constexpr const char* kName = "cuptiProfilerInitialize";
  Header header;
};

enum class Support : uint32_t { kUnknown, kUnsupported, kDisabled, kSupported };
constexpr uint32_t kSamplingApi = 3;

struct AskSupport {
  static constexpr const char* kName = "cuptiProfilerDeviceSupported";
  Header header;
  int device = 0;
  Support overall{};
  Support architecture{};
  Support sli{};
  Support virtualGpu{};
  Support confidentialComputing{};
  Support miningProcessor{};
  Support wsl{};
  uint32_t api = kSamplingApi;
};
template <>
inline constexpr size_t kSizeOf<AskSupport> = offsetof(AskSupport, api) + sizeof(uint32_t);

struct GetChip {
  static constexpr const char* kName = "cuptiDeviceGetChipName";
  Header header;
  size_t device = 0;
  const char* chip = nullptr;
};

// Without `image`, it gives the size.
struct GetAvailability {
  static constexpr const char* kName = "cuptiPmSamplingGetCounterAvailability";
  Header header;
  size_t device = 0;
  size_t imageSize = 0;
  uint8_t* image = nullptr;
};

constexpr uint32_t kSamplingProfiler = 1;

// A "host" knows the metrics of one chip. It makes a configuration for some, and computes them from samples.
struct CreateHost {
  static constexpr const char* kName = "cuptiProfilerHostInitialize";
  Header header;
  uint32_t profiler = kSamplingProfiler;
  const char* chip = nullptr;
  const uint8_t* availability = nullptr;
  Handle host = nullptr;
};

struct DestroyHost {
  static constexpr const char* kName = "cuptiProfilerHostDeinitialize";
  Header header;
  Handle host = nullptr;
};

struct AddMetrics {
  static constexpr const char* kName = "cuptiProfilerHostConfigAddMetrics";
  Header header;
  Handle host = nullptr;
  const char** names = nullptr;
  size_t count = 0;
};

struct GetConfigurationSize {
  static constexpr const char* kName = "cuptiProfilerHostGetConfigImageSize";
  Header header;
  Handle host = nullptr;
  size_t size = 0;
};

struct GetConfiguration {
  static constexpr const char* kName = "cuptiProfilerHostGetConfigImage";
  Header header;
  Handle host = nullptr;
  size_t size = 0;
  uint8_t* configuration = nullptr;
};

struct CountPasses {
  static constexpr const char* kName = "cuptiProfilerHostGetNumOfPasses";
  Header header;
  size_t size = 0;
  uint8_t* configuration = nullptr;
  size_t passes = 0;
};

struct Evaluate {
  static constexpr const char* kName = "cuptiProfilerHostEvaluateToGpuValues";
  Header header;
  Handle host = nullptr;
  const uint8_t* image = nullptr;
  size_t imageSize = 0;
  size_t sample = 0;
  const char** names = nullptr;
  size_t count = 0;
  double* values = nullptr;
};

struct Enable {
  static constexpr const char* kName = "cuptiPmSamplingEnable";
  Header header;
  size_t device = 0;
  Handle sampler = nullptr;
};

enum class Trigger : uint32_t { kCycles, kNanoseconds };

struct Configure {
  static constexpr const char* kName = "cuptiPmSamplingSetConfig";
  Header header;
  Handle sampler = nullptr;
  size_t configurationSize = 0;
  const uint8_t* configuration = nullptr;
  size_t bufferSize = 0;
  uint64_t interval = 0;
  Trigger trigger{};
};
template <>
inline constexpr size_t kSizeOf<Configure> = offsetof(Configure, trigger) + sizeof(Trigger);

struct Start {
  static constexpr const char* kName = "cuptiPmSamplingStart";
  Header header;
  Handle sampler = nullptr;
};

struct Stop {
  static constexpr const char* kName = "cuptiPmSamplingStop";
  Header header;
  Handle sampler = nullptr;
};

struct Disable {
  static constexpr const char* kName = "cuptiPmSamplingDisable";
  Header header;
  Handle sampler = nullptr;
};

// The GPU writes samples to a buffer of the driver's. Decoding moves them to an "image" of the caller's.
struct GetImageSize {
  static constexpr const char* kName = "cuptiPmSamplingGetCounterDataSize";
  Header header;
  Handle sampler = nullptr;
  const char** names = nullptr;
  size_t count = 0;
  uint32_t maxSamples = 0;
  size_t imageSize = 0;
};

struct ClearImage {
  static constexpr const char* kName = "cuptiPmSamplingCounterDataImageInitialize";
  Header header;
  Handle sampler = nullptr;
  size_t imageSize = 0;
  uint8_t* image = nullptr;
};

struct Decode {
  static constexpr const char* kName = "cuptiPmSamplingDecodeData";
  Header header;
  Handle sampler = nullptr;
  uint8_t* image = nullptr;
  size_t imageSize = 0;
  uint32_t stopReason = 0;
  uint8_t hasOverflowed = 0;
};
template <>
inline constexpr size_t kSizeOf<Decode> = offsetof(Decode, hasOverflowed) + sizeof(uint8_t);

struct CountSamples {
  static constexpr const char* kName = "cuptiPmSamplingGetCounterDataInfo";
  Header header;
  const uint8_t* image = nullptr;
  size_t imageSize = 0;
  size_t room = 0;
  size_t begun = 0;
  size_t complete = 0;
};

struct GetTimes {
  static constexpr const char* kName = "cuptiPmSamplingCounterDataGetSampleInfo";
  Header header;
  Handle sampler = nullptr;
  const uint8_t* image = nullptr;
  size_t imageSize = 0;
  size_t sample = 0;
  uint64_t startNs = 0;
  uint64_t endNs = 0;
};

}  // namespace gpu_tracer::cuda::pm
