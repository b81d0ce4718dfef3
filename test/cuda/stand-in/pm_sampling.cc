// The stand-in's PM sampling, which needs the headers of CUDA 12.6 or later. It does what NVIDIA documents,
// and what CUPTI 13.0 was seen to do on an H200:
//
// - The first sample reaches back to the start of the set-up. The timestamp callback sets the samples' clock.
// - The first sample of an image lacks the counts of some units.
// - Decoding drops the samples for which the image has no room.
// - Once the hardware buffer has overflowed, decoding fails until the sampler is disabled and enabled.
// - One process at a time has a GPU's counters, until it disables its sampler or ends.
// - A structure must have the size that some version gives it, which has no padding at the end.
//
// The kernels of timeline.h run on the first GPU. These variables describe them, and make it fail:
//
//   CUPTI_STAND_IN_SHARES       Lines of a kernel's name, a counter, and the share of its peak that it has.
//   CUPTI_STAND_IN_MISSING      The counters that the chip lacks, with spaces between them.
//   CUPTI_STAND_IN_PASS         How many counters fit one pass.
//   CUPTI_STAND_IN_<function>   What that function returns.

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "cupti_state.h"
#include "timeline.h"

namespace {

using stand_in::nowNs;
using stand_in::setting;

constexpr double kPeakBytesPerSecond = 4814.304e9;
// What one sample takes of the hardware buffer.
constexpr size_t kBytesOfSample = size_t{32} << 10;
constexpr double kSystemClockGhz = 1.25;

struct Counter {
  std::string_view name;
  // The most that one unit counts in a cycle, where a metric needs that.
  double peakPerCycle = 1;
};

// Some of a GH100's. Every kernel has the first at its peak.
constexpr std::array<Counter, 12> kCounters = {{
    {"sm__cycles_active"},
    {"dram__bytes_read"},
    {"dram__bytes_write"},
    {"sm__warps_active_realtime"},
    {"sm__inst_executed_realtime"},
    {"gpu__gr_cycles_active_cmd_ctxsw"},
    {"sm__pipe_tensor_cycles_active_realtime"},
    {"lts__t_sectors_srcunit_tex", 2},
    {"lts__t_requests_srcunit_tex"},
    {"l1tex__data_pipe_lsu_wavefronts"},
    {"sm__thread_inst_executed_pred_on_realtime"},
    {"sm__inst_executed_pipe_xu_realtime"},
}};

using Shares = std::array<double, kCounters.size()>;
// It is also what a configuration holds.
using CounterSet = std::bitset<kCounters.size()>;

struct Sample {
  uint64_t startNs;
  uint64_t endNs;
  Shares shares;
};

// The start of an image. The samples follow it.
struct Image {
  size_t room;
  size_t count;
  CounterSet counters;
};

const Image& imageAt(const uint8_t* bytes) { return *reinterpret_cast<const Image*>(bytes); }

const Sample* sampleOf(const uint8_t* image, size_t index) {
  return index < imageAt(image).count ? reinterpret_cast<const Sample*>(image + sizeof(Image)) + index
                                      : nullptr;
}

bool isMissing(std::string_view counter) {
  static const std::string missing = " " + stand_in::textSetting("MISSING") + " ";
  return missing.find(" " + std::string(counter) + " ") != std::string::npos;
}

std::optional<size_t> counterOf(std::string_view metric) {
  const std::string_view name = metric.substr(0, metric.find('.'));
  for (size_t index = 0; index < kCounters.size(); index++) {
    if (kCounters[index].name == name && !isMissing(name)) return index;
  }
  return std::nullopt;
}

// Nothing if the chip has no such metric, or `counters` lacks its counter.
std::optional<double> valueOf(std::string_view metric, const Shares& shares, CounterSet counters) {
  const std::optional<size_t> counter = counterOf(metric);
  if (!counter || !counters[*counter]) return std::nullopt;
  const std::string_view suffix = metric.substr(kCounters[*counter].name.size());
  if (suffix == ".avg.pct_of_peak_sustained_elapsed") return 100 * shares[*counter];
  if (suffix == ".avg.per_cycle_elapsed") return kCounters[*counter].peakPerCycle * shares[*counter];
  if (metric.rfind("dram__", 0) != 0) return std::nullopt;
  if (suffix == ".sum.per_second") return kPeakBytesPerSecond * shares[*counter];
  return std::nullopt;
}

Shares sharesOf(const std::string& kernel) {
  Shares shares{1};
  std::istringstream lines(stand_in::textSetting("SHARES"));
  double share = 0;
  for (std::string name, metric; lines >> name >> metric >> share;) {
    if (const std::optional<size_t> counter = counterOf(metric); counter && name == kernel)
      shares[*counter] = share;
  }
  return shares;
}

size_t passesOf(const uint8_t* configuration) {
  const size_t room = setting("PASS", kCounters.size());
  return (reinterpret_cast<const CounterSet*>(configuration)->count() + room - 1) / room;
}

// The owner of a GPU's counters locks one byte of the timeline, until it closes the file that this returns.
// Nothing if there is another owner.
std::optional<int> claimCounters(size_t device) {
  const int file = stand_in::openTimeline();
  struct flock byte = {F_WRLCK, SEEK_SET, static_cast<off_t>(device), 1, 0};
  if (file < 0 || fcntl(file, F_OFD_SETLK, &byte) == 0) return file;
  close(file);
  return std::nullopt;
}

// `olderSize` is that of CUDA 12.6, if the structure has grown since.
CUptiResult refusalOf(const char* function, size_t size, size_t newestSize, size_t olderSize = 0) {
  if (size == 0 || (size != newestSize && size != olderSize)) return CUPTI_ERROR_INVALID_PARAMETER;
  return static_cast<CUptiResult>(setting(function));
}

}  // namespace

struct CUpti_Profiler_Host_Object {  // NOLINT(readability-identifier-naming)
  CounterSet counters;
};

struct CUpti_PmSampling_Object {  // NOLINT(readability-identifier-naming)
  size_t device;
  int claim;
  // The start of the next sample, and its end, which is 0 unless it samples.
  uint64_t startNs;
  uint64_t endNs = 0;

  CounterSet counters{};
  uint64_t intervalNs = 0;
  size_t samplesInBuffer = 0;
  bool hasOverflowed = false;
  size_t timelineOffset = 0;
  // Those that end after `startNs`.
  std::vector<stand_in::KernelRun> runs{};

  // Takes the samples that have ended by `untilNs` out of the hardware buffer.
  std::vector<Sample> takeSamples(uint64_t untilNs) {
    std::vector<Sample> samples;
    for (; endNs != 0 && endNs <= untilNs; startNs = endNs, endNs += intervalNs)
      samples.push_back({startNs, endNs, {}});
    if (device == 0) stand_in::readTimeline(timelineOffset, runs);
    for (const stand_in::KernelRun& run : runs) {
      if (run.startNs < startNs) count(run, samples);
    }
    runs.erase(std::remove_if(runs.begin(), runs.end(), [this](auto& run) { return run.endNs <= startNs; }),
               runs.end());
    return samples;
  }

  static void count(const stand_in::KernelRun& run, std::vector<Sample>& samples) {
    const Shares shares = sharesOf(run.name);
    auto sample = std::partition_point(samples.begin(), samples.end(),
                                       [&run](const Sample& each) { return each.endNs <= run.startNs; });
    for (; sample != samples.end() && sample->startNs < run.endNs; ++sample) {
      const uint64_t overlapNs = std::min(run.endNs, sample->endNs) - std::max(run.startNs, sample->startNs);
      const double part =
          static_cast<double>(overlapNs) / static_cast<double>(sample->endNs - sample->startNs);
      for (size_t counter = 0; counter < shares.size(); counter++)
        sample->shares[counter] = std::min(1.0, sample->shares[counter] + part * shares[counter]);
    }
  }
};

// Returns from a function whose argument, `call`, has a wrong size, or that is set to fail.
#define STAND_IN_CHECK(Parameters, ...)                                                   \
  if (const CUptiResult refusal =                                                         \
          refusalOf(__func__, call->structSize, Parameters##_STRUCT_SIZE, ##__VA_ARGS__)) \
  return refusal

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Initialize_Params);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_DeviceSupported_Params, offsetof(CUpti_Profiler_DeviceSupported_Params, sku));
  call->sli = call->vGpu = call->confidentialCompute = call->cmp = call->wsl =
      CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
  const bool isTooOld = call->api == CUPTI_PROFILER_PM_SAMPLING && stand_in::capability() < 75;
  call->isSupported = call->architecture =
      isTooOld ? CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED : CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* call) {
  STAND_IN_CHECK(CUpti_Device_GetChipName_Params);
  call->pChipName = "GH100";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterAvailability(CUpti_PmSampling_GetCounterAvailability_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_GetCounterAvailability_Params);
  const std::optional<int> claim = claimCounters(call->deviceIndex);
  if (!claim) return CUPTI_ERROR_HARDWARE_BUSY;
  if (*claim >= 0) close(*claim);
  call->counterAvailabilityImageSize = 1;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Host_Initialize_Params,
                 offsetof(CUpti_Profiler_Host_Initialize_Params, pSinglePassMetricSetName));
  if (call->profilerType != CUPTI_PROFILER_TYPE_PM_SAMPLING || std::strcmp(call->pChipName, "GH100") != 0)
    return CUPTI_ERROR_INVALID_PARAMETER;
  call->pHostObject = new CUpti_Profiler_Host_Object;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Host_Deinitialize_Params);
  delete call->pHostObject;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  for (size_t i = 0; i < call->numMetrics; i++) {
    const std::optional<size_t> counter = counterOf(call->ppMetricNames[i]);
    if (!counter || !valueOf(call->ppMetricNames[i], {}, ~CounterSet{}))
      return CUPTI_ERROR_INVALID_METRIC_NAME;
    call->pHostObject->counters.set(*counter);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Host_GetConfigImageSize_Params);
  call->configImageSize = sizeof(CounterSet);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Host_GetConfigImage_Params);
  if (call->configImageSize < sizeof(CounterSet)) return CUPTI_ERROR_INVALID_PARAMETER;
  new (call->pConfigImage) CounterSet(call->pHostObject->counters);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Host_GetNumOfPasses_Params);
  call->numOfPasses = passesOf(call->pConfigImage);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params* call) {
  STAND_IN_CHECK(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  const Sample* const sample = sampleOf(call->pCounterDataImage, call->rangeIndex);
  if (sample == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  for (size_t i = 0; i < call->numMetrics; i++) {
    const std::optional<double> value =
        valueOf(call->ppMetricNames[i], sample->shares, imageAt(call->pCounterDataImage).counters);
    if (!value) return CUPTI_ERROR_INVALID_METRIC_NAME;
    call->pMetricValues[i] = *value;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingEnable(CUpti_PmSampling_Enable_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_Enable_Params);
  const std::optional<int> claim = claimCounters(call->deviceIndex);
  if (!claim) return CUPTI_ERROR_HARDWARE_BUSY;
  call->pPmSamplingObject = new CUpti_PmSampling_Object{call->deviceIndex, *claim, nowNs()};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDisable(CUpti_PmSampling_Disable_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_Disable_Params);
  if (call->pPmSamplingObject->claim >= 0) close(call->pPmSamplingObject->claim);
  delete call->pPmSamplingObject;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingSetConfig(CUpti_PmSampling_SetConfig_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_SetConfig_Params,
                 offsetof(CUpti_PmSampling_SetConfig_Params, hwBufferAppendMode));
  const bool usesTimer = call->triggerMode == CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
  if (passesOf(call->pConfig) != 1 || (usesTimer && stand_in::capability() <= 80))
    return CUPTI_ERROR_NOT_SUPPORTED;
  CUpti_PmSampling_Object& sampler = *call->pPmSamplingObject;
  sampler.counters = *reinterpret_cast<const CounterSet*>(call->pConfig);
  sampler.intervalNs =
      static_cast<uint64_t>(static_cast<double>(call->samplingInterval) / (usesTimer ? 1 : kSystemClockGhz));
  sampler.samplesInBuffer = call->hardwareBufferSize / kBytesOfSample;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStart(CUpti_PmSampling_Start_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_Start_Params);
  if (call->pPmSamplingObject->intervalNs == 0) return CUPTI_ERROR_INVALID_OPERATION;
  call->pPmSamplingObject->endNs = nowNs() + call->pPmSamplingObject->intervalNs;
  return CUPTI_SUCCESS;
}

// Unlike the real one, it forgets the samples that were not decoded.
CUptiResult cuptiPmSamplingStop(CUpti_PmSampling_Stop_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_Stop_Params);
  call->pPmSamplingObject->endNs = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataSize(CUpti_PmSampling_GetCounterDataSize_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_GetCounterDataSize_Params);
  call->counterDataSize = sizeof(Image) + call->maxSamples * sizeof(Sample);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataImageInitialize(
    CUpti_PmSampling_CounterDataImage_Initialize_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_CounterDataImage_Initialize_Params);
  if (call->counterDataSize < sizeof(Image)) return CUPTI_ERROR_INVALID_PARAMETER;
  new (call->pCounterData)
      Image{(call->counterDataSize - sizeof(Image)) / sizeof(Sample), 0, call->pPmSamplingObject->counters};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDecodeData(CUpti_PmSampling_DecodeData_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_DecodeData_Params);
  CUpti_PmSampling_Object& sampler = *call->pPmSamplingObject;
  const uint64_t untilNs = nowNs();
  sampler.hasOverflowed |=
      sampler.endNs != 0 && untilNs > sampler.endNs + sampler.samplesInBuffer * sampler.intervalNs;
  if (sampler.hasOverflowed) return CUPTI_ERROR_OUT_OF_MEMORY;
  std::vector<Sample> samples = sampler.takeSamples(untilNs);
  Image& image = *reinterpret_cast<Image*>(call->pCounterDataImage);
  if (image.count == 0 && !samples.empty()) {
    for (double& share : samples.front().shares) share /= 2;
  }
  const size_t kept = std::min(samples.size(), image.room - image.count);
  std::copy_n(samples.begin(), kept, reinterpret_cast<Sample*>(&image + 1) + image.count);
  image.count += kept;
  call->overflow = 0;
  call->decodeStopReason = kept < samples.size() ? CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL
                                                 : CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataInfo(CUpti_PmSampling_GetCounterDataInfo_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_GetCounterDataInfo_Params);
  call->numTotalSamples = imageAt(call->pCounterDataImage).room;
  call->numPopulatedSamples = call->numCompletedSamples = imageAt(call->pCounterDataImage).count;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataGetSampleInfo(CUpti_PmSampling_CounterData_GetSampleInfo_Params* call) {
  STAND_IN_CHECK(CUpti_PmSampling_CounterData_GetSampleInfo_Params);
  const Sample* const sample = sampleOf(call->pCounterDataImage, call->sampleIndex);
  if (sample == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  call->startTimestamp = sample->startNs + stand_in::clockOffsetNs();
  call->endTimestamp = sample->endNs + stand_in::clockOffsetNs();
  return CUPTI_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
