// Samples the hardware counters of a whole GPU, with CUPTI's PM sampling. It makes no CUDA context, so it
// takes no turns on the GPU.

#include <array>
#include <climits>
#include <string>
#include <utility>
#include <vector>

#include "cuda/cupti_library.h"
#include "cuda/driver.h"
#include "cuda/metrics_api.h"
#include "cuda/pm_sampling_api.h"
#include "platform/platform.h"

namespace gpu_tracer::cuda {
namespace {

// It is in the host's memory, and holds one or two seconds of a large GPU's samples.
constexpr size_t kHardwareBufferBytes = size_t{128} << 20;
// One read gives no more than this, and loses the rest. Clearing the image takes time for each.
constexpr uint32_t kSamplesInImage = 800;
constexpr int kTuring = 75;
constexpr int kA100 = 80;
constexpr const char* kTooOld = "it is too old. That takes a Turing, such as a T4 or an RTX 20, or later.";

class PmSampler final : public api::MetricSampler {
 public:
  const char* open(uint32_t ordinal, api::SampledGpu& gpu) override {
    device_ = ordinal;
    int count = 0;
    failure_ = startDriver();
    if (failure_.empty() && callDriver("cuDeviceGetCount", &count)) {
      gpu_ = identifyGpu(ordinal);
      const std::vector<ComputeCapability> all = computeCapabilities();
      if (ordinal < all.size()) capability_ = 10 * all[ordinal].major + all[ordinal].minor;
      failure_ = capability_ < kTuring
                     ? kTooOld
                     : startCupti([this](const Cupti& cupti) { return initialize(cupti); }, true);
    }
    if (failure_.empty()) failure_ = whyUnsupported();
    if (failure_.empty()) explain(findMetrics());
    gpu = {static_cast<uint32_t>(count), gpu_.name.c_str(), gpu_.uuid.c_str(), count > 0 ? peakBytes() : 0};
    return failure_.c_str();
  }

  bool add(const char* name) override {
    names_.emplace_back(name);
    const bool fits = configure();
    if (!fits) names_.pop_back();
    return fits;
  }

  const char* start(uint64_t intervalNs) override {
    intervalNs_ = intervalNs;
    for (const std::string& name : names_) nameList_.push_back(name.c_str());
    return explain(enable());
  }

  const char* read(const double*& numbers, size_t& count) override {
    numbers_.clear();
    pm::Decode decoding{{}, sampler_, image_.data(), image_.size()};
    Result result = call(decoding);
    // Once the buffer has overflowed, every later call says so.
    if (decoding.hasOverflowed != 0 || result == Result::kOutOfMemory) {
      call(pm::Stop{{}, sampler_});
      call(pm::Disable{{}, sampler_});
      result = enable();
    } else if (result == Result::kSuccess) {
      result = evaluate();
    }
    numbers = numbers_.data();
    count = numbers_.size();
    return explain(result);
  }

 private:
  template <typename Call>
  Result call(Call&& parameters) {
    using Plain = std::remove_reference_t<Call>;
    parameters.header.size = pm::kSizeOf<Plain>;
    lastCall_ = Plain::kName;
    void* const function = platform::findSymbol(cupti_.library, Plain::kName);
    return function != nullptr ? reinterpret_cast<Result (*)(Plain*)>(function)(&parameters)
                               : Result::kNotInitialized;
  }

  static std::string startDriver() {
    constexpr uint32_t kNoDevice = 100;
    std::string error;
    if (platform::loadLibrary("libcuda.so.1", error) == nullptr) {
      return "only NVIDIA's GPUs can be sampled, and this system has no CUDA driver (libcuda.so.1). In a "
             "container, add compute to NVIDIA_DRIVER_CAPABILITIES.";
    }
    const uint32_t result = resultOf("cuInit", 0U);
    if (result == 0) return {};
    return (result == kNoDevice ? "CUDA shows no GPU" : "CUDA fails with error " + std::to_string(result)) +
           ". Check that nvidia-smi lists the GPU, and that CUDA_VISIBLE_DEVICES does not hide it.";
  }

  Result initialize(const Cupti& cupti) {
    cupti_ = cupti;
    const Result result = cupti.registerTimestampCallback(platform::hostNs);
    return result == Result::kSuccess ? call(pm::Initialize{}) : result;
  }

  std::string whyUnsupported() {
    pm::AskSupport support;
    if (!callDriver("cuDeviceGet", &support.device, device_) || call(support) != Result::kSuccess ||
        support.overall == pm::Support::kSupported)
      return {};
    const std::array<std::pair<pm::Support, const char*>, 5> causes = {{
        {support.architecture, kTooOld},
        {support.virtualGpu, "it is a virtual GPU. Pass a whole GPU through to the virtual machine."},
        {support.confidentialComputing, "confidential computing is on. Use a GPU that has it off."},
        {support.sli, "SLI is on. Turn it off."},
        {support.wsl, "this is WSL. Use Linux itself."},
    }};
    for (const auto& [level, cause] : causes) {
      if (level == pm::Support::kUnsupported || level == pm::Support::kDisabled)
        return std::string("CUPTI cannot sample this GPU: ") + cause;
    }
    return "CUPTI cannot sample this model of GPU, or not in its present mode, such as MIG. Use another GPU.";
  }

  // CUPTI has this as a metric too, but that does not fit a Turing's pass. The bus moves data twice in a
  // cycle.
  double peakBytes() const {
    constexpr int kMemoryKilohertz = 36;
    constexpr int kBusBits = 37;
    int device = 0;
    int kilohertz = 0;
    int bits = 0;
    const bool isKnown = callDriver("cuDeviceGet", &device, device_) &&
                         callDriver("cuDeviceGetAttribute", &kilohertz, kMemoryKilohertz, device) &&
                         callDriver("cuDeviceGetAttribute", &bits, kBusBits, device);
    return isKnown ? 2e3 * kilohertz * bits / CHAR_BIT : 0;
  }

  Result findMetrics() {
    pm::GetChip chip{{}, device_};
    pm::GetAvailability availability{{}, device_};
    Result result = call(chip);
    if (result == Result::kSuccess) result = call(availability);
    if (result != Result::kSuccess) return result;
    chip_ = chip.chip;
    availability_.resize(availability.imageSize);
    availability.image = availability_.data();
    return call(availability);
  }

  // Makes the host and the configuration for `names_`, if they fit one pass. A host cannot forget a metric,
  // so each try has a new one.
  bool configure() {
    pm::CreateHost creation{{}, pm::kSamplingProfiler, chip_.c_str(), availability_.data()};
    if (call(creation) != Result::kSuccess) return false;
    std::vector<const char*> names;
    names.reserve(names_.size());
    for (const std::string& name : names_) names.push_back(name.c_str());
    pm::GetConfigurationSize size{{}, creation.host};
    bool fits = call(pm::AddMetrics{{}, creation.host, names.data(), names.size()}) == Result::kSuccess &&
                call(size) == Result::kSuccess;
    std::vector<uint8_t> configuration(size.size);
    pm::CountPasses counting{{}, size.size, configuration.data()};
    fits =
        fits &&
        call(pm::GetConfiguration{{}, creation.host, size.size, configuration.data()}) == Result::kSuccess &&
        call(counting) == Result::kSuccess && counting.passes == 1;
    if (fits) {
      std::swap(host_, creation.host);
      configuration_ = std::move(configuration);
    }
    if (creation.host != nullptr) call(pm::DestroyHost{{}, creation.host});
    return fits;
  }

  // Turing and the A100 have no timer for sampling. They count the cycles of a clock of about 1 GHz.
  pm::Trigger trigger() const {
    return capability_ <= kA100 ? pm::Trigger::kCycles : pm::Trigger::kNanoseconds;
  }

  Result enable() {
    pm::Enable enabling{{}, device_};
    Result result = call(enabling);
    if (result != Result::kSuccess) return result;
    sampler_ = enabling.sampler;
    result = call(pm::Configure{{},
                                sampler_,
                                configuration_.size(),
                                configuration_.data(),
                                kHardwareBufferBytes,
                                intervalNs_,
                                trigger()});
    pm::GetImageSize size{{}, sampler_, nameList_.data(), nameList_.size(), kSamplesInImage};
    if (result == Result::kSuccess) result = call(size);
    image_.resize(size.imageSize);
    if (result == Result::kSuccess) result = clearImage();
    return result == Result::kSuccess ? call(pm::Start{{}, sampler_}) : result;
  }

  Result clearImage() { return call(pm::ClearImage{{}, sampler_, image_.size(), image_.data()}); }

  Result evaluate() {
    pm::CountSamples counting{{}, image_.data(), image_.size()};
    if (const Result result = call(counting); result != Result::kSuccess) return result;
    std::vector<double> values(nameList_.size());
    // An image's first sample is wrong: some units' counts of it went into the image before. The very first
    // reaches back to before the counters were set up.
    for (size_t sample = 1; sample < counting.complete; sample++) {
      pm::GetTimes times{{}, sampler_, image_.data(), image_.size(), sample};
      // One after a loss may have no times.
      if (call(times) != Result::kSuccess || times.startNs == 0 || times.endNs <= times.startNs) continue;
      const Result result = call(pm::Evaluate{{},
                                              host_,
                                              image_.data(),
                                              image_.size(),
                                              sample,
                                              nameList_.data(),
                                              nameList_.size(),
                                              values.data()});
      if (result != Result::kSuccess) return result;
      numbers_.push_back(static_cast<double>(times.startNs));
      numbers_.push_back(static_cast<double>(times.endNs - times.startNs));
      numbers_.insert(numbers_.end(), values.begin(), values.end());
    }
    return clearImage();
  }

  const char* explain(Result result) {
    const char* name = "an unknown error";
    if (result == Result::kSuccess) {
      failure_.clear();
    } else if (result == Result::kHardwareBusy) {
      failure_ =
          "another profiler has its counters, such as Nsight, DCGM or a second --gpu-metrics. End that "
          "one, or pause DCGM with \"dcgmi profile --pause\".";
    } else if (result == Result::kInsufficientPrivileges ||
               result == Result::kVirtualizedInsufficientPrivileges) {
      failure_ = kNoPermission;
    } else {
      cupti_.getResultString(result, &name);
      failure_ = std::string(lastCall_) + " failed with " + name +
                 ". Update the driver and CUPTI, and check that no other profiler uses the GPU.";
    }
    return failure_.c_str();
  }

  Cupti cupti_{};
  uint32_t device_ = 0;
  // As in 75 for 7.5.
  int capability_ = INT_MAX;
  counters::GpuIdentity gpu_;
  std::string failure_;
  const char* lastCall_ = "";

  std::string chip_;
  std::vector<uint8_t> availability_;
  std::vector<std::string> names_;
  std::vector<const char*> nameList_;
  Handle host_ = nullptr;
  std::vector<uint8_t> configuration_;

  uint64_t intervalNs_ = 0;
  Handle sampler_ = nullptr;
  std::vector<uint8_t> image_;
  std::vector<double> numbers_;
};

}  // namespace
}  // namespace gpu_tracer::cuda

GPU_TRACER_EXPORT gpu_tracer::api::MetricSampler* gpuTracerNewMetricSampler() {
  return new gpu_tracer::cuda::PmSampler;
}
