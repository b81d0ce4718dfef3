// Compiles only if native/cuda's own declarations match NVIDIA's headers.

#include <nvtx3/nvToolsExt.h>

#include <string_view>

#include "cuda/calls.h"
#include "cuda/nvtx_api.h"
#include "cuda/pm_sampling_api.h"
#include "cuda/record_times.h"
#include "records.h"

#if CUDA_VERSION >= 12060
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#endif

namespace gpu_tracer::cuda {

#define SAME_VALUE(ours, theirs) static_assert(static_cast<int64_t>(ours) == static_cast<int64_t>(theirs))
#define SAME_MEMBER(Ours, ours, Theirs, theirs)                     \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(Theirs::theirs))

SAME_VALUE(Result::kSuccess, CUPTI_SUCCESS);
SAME_VALUE(Result::kInvalidParameter, CUPTI_ERROR_INVALID_PARAMETER);
SAME_VALUE(Result::kInvalidDevice, CUPTI_ERROR_INVALID_DEVICE);
SAME_VALUE(Result::kOutOfMemory, CUPTI_ERROR_OUT_OF_MEMORY);
SAME_VALUE(Result::kNotInitialized, CUPTI_ERROR_NOT_INITIALIZED);
SAME_VALUE(Result::kHardwareBusy, CUPTI_ERROR_HARDWARE_BUSY);
SAME_VALUE(Result::kInsufficientPrivileges, CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
SAME_VALUE(Result::kMultipleSubscribers, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME_VALUE(Result::kVirtualizedInsufficientPrivileges,
           CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES);
SAME_VALUE(Domain::kDriverApi, CUPTI_CB_DOMAIN_DRIVER_API);
SAME_VALUE(Domain::kResource, CUPTI_CB_DOMAIN_RESOURCE);
SAME_VALUE(ResourceEvent::kContextCreated, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
SAME_VALUE(ResourceEvent::kModuleLoaded, CUPTI_CBID_RESOURCE_MODULE_LOADED);
SAME_VALUE(ResourceEvent::kGraphNodeCreated, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
SAME_VALUE(RecordKind::kCopy, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME_VALUE(RecordKind::kFill, CUPTI_ACTIVITY_KIND_MEMSET);
SAME_VALUE(RecordKind::kKernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME_VALUE(RecordKind::kPeerCopy, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME_VALUE(CopyKind::kHostToDevice, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
SAME_VALUE(CopyKind::kDeviceToHost, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
SAME_VALUE(CopyKind::kHostToArray, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA);
SAME_VALUE(CopyKind::kArrayToHost, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH);
SAME_VALUE(CopyKind::kHostToHost, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);
SAME_VALUE(CopyKind::kPeerToPeer, CUPTI_ACTIVITY_MEMCPY_KIND_PTOP);
SAME_VALUE(MemoryKind::kPageable, CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
SAME_VALUE(NodeType::kKernel, CU_GRAPH_NODE_TYPE_KERNEL);
SAME_VALUE(NodeType::kCopy, CU_GRAPH_NODE_TYPE_MEMCPY);
SAME_VALUE(NodeType::kFill, CU_GRAPH_NODE_TYPE_MEMSET);
SAME_VALUE(NodeType::kChildGraph, CU_GRAPH_NODE_TYPE_GRAPH);
SAME_VALUE(NodeType::kConditional, CU_GRAPH_NODE_TYPE_CONDITIONAL);
SAME_VALUE(Setting::kBufferForEachThread, CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER);
SAME_VALUE(kFlushForced, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME_VALUE(kStreamInLaunchConfig, offsetof(CUlaunchConfig, hStream));
SAME_VALUE(0, CUPTI_API_ENTER);

SAME_MEMBER(CallData, isExit, CUpti_CallbackData, callbackSite);
SAME_MEMBER(CallData, parameters, CUpti_CallbackData, functionParams);
SAME_MEMBER(CallData, result, CUpti_CallbackData, functionReturnValue);
SAME_MEMBER(CallData, context, CUpti_CallbackData, context);
SAME_MEMBER(CallData, contextId, CUpti_CallbackData, contextUid);
SAME_MEMBER(CallData, correlation, CUpti_CallbackData, correlationId);
SAME_MEMBER(CallData, symbolName, CUpti_CallbackData, symbolName);
SAME_MEMBER(ResourceData, context, CUpti_ResourceData, context);
SAME_MEMBER(ResourceData, module, CUpti_ResourceData, resourceDescriptor);
SAME_MEMBER(ModuleData, cubinSize, CUpti_ModuleResourceData, cubinSize);
SAME_MEMBER(ModuleData, cubin, CUpti_ModuleResourceData, pCubin);

SAME_MEMBER(KernelRecord, registersPerThread, NewestKernel, registersPerThread);
SAME_MEMBER(KernelRecord, startNs, NewestKernel, start);
SAME_MEMBER(KernelRecord, endNs, NewestKernel, end);
SAME_MEMBER(KernelRecord, grid[0], NewestKernel, gridX);
SAME_MEMBER(KernelRecord, grid[2], NewestKernel, gridZ);
SAME_MEMBER(KernelRecord, block[0], NewestKernel, blockX);
SAME_MEMBER(KernelRecord, block[2], NewestKernel, blockZ);
SAME_MEMBER(KernelRecord, staticSharedBytes, NewestKernel, staticSharedMemory);
SAME_MEMBER(KernelRecord, dynamicSharedBytes, NewestKernel, dynamicSharedMemory);
SAME_MEMBER(KernelRecord, localBytesPerThread, NewestKernel, localMemoryPerThread);
SAME_MEMBER(KernelRecord, correlation, NewestKernel, correlationId);
SAME_MEMBER(KernelRecord, name, NewestKernel, name);
SAME_MEMBER(KernelRecord, stream, NewestKernel, streamId);
SAME_MEMBER(KernelRecord, graphNode, NewestKernel, graphNodeId);
SAME_MEMBER(KernelRecord, graph, NewestKernel, graphId);

template <typename Theirs>
constexpr bool isLikeCopy() {
  SAME_MEMBER(CopyRecord, bytes, Theirs, bytes);
  SAME_MEMBER(CopyRecord, startNs, Theirs, start);
  SAME_MEMBER(CopyRecord, endNs, Theirs, end);
  SAME_MEMBER(CopyRecord, stream, Theirs, streamId);
  return sizeof(CopyRecord) <= sizeof(Theirs);
}
static_assert(isLikeCopy<NewestCopy>() && isLikeCopy<NewestFill>() && isLikeCopy<NewestPeerCopy>());
SAME_MEMBER(CopyRecord, copyKind, NewestCopy, copyKind);
SAME_MEMBER(CopyRecord, copyKind, NewestPeerCopy, copyKind);
SAME_MEMBER(CopyRecord, from, NewestCopy, srcKind);
SAME_MEMBER(CopyRecord, to, NewestCopy, dstKind);
SAME_MEMBER(CopyRecord, correlation, NewestCopy, correlationId);
SAME_MEMBER(CopyRecord, correlation, NewestFill, correlationId);
SAME_MEMBER(PeerCopyRecord, correlation, NewestPeerCopy, correlationId);
SAME_MEMBER(FillRecord, value, NewestFill, value);

constexpr bool hasTimesAt(CUpti_ActivityKind kind, size_t first = 0, size_t second = 0, size_t third = 0) {
  const auto& offsets = timesOfKind(kind)->offsets;
  return offsets[0] == first && offsets[1] == second && offsets[2] == third;
}
#define HAS_NO_TIME(kind) static_assert(hasTimesAt(CUPTI_ACTIVITY_KIND_##kind))
#define HAS_TIME(kind, Theirs, member) \
  static_assert(hasTimesAt(CUPTI_ACTIVITY_KIND_##kind, offsetof(Theirs, member)))
#define HAS_START_AND_END(kind, Theirs) \
  static_assert(hasTimesAt(CUPTI_ACTIVITY_KIND_##kind, offsetof(Theirs, start), offsetof(Theirs, end)))

static_assert(hasTimesAt(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, offsetof(NewestKernel, start),
                         offsetof(NewestKernel, end), offsetof(NewestKernel, completed)));
HAS_START_AND_END(MEMCPY, NewestCopy);
HAS_START_AND_END(MEMSET, NewestFill);
HAS_START_AND_END(MEMCPY2, NewestPeerCopy);
HAS_START_AND_END(DRIVER, CUpti_ActivityAPI);
HAS_START_AND_END(RUNTIME, CUpti_ActivityAPI);
HAS_START_AND_END(OVERHEAD, CUpti_ActivityOverhead3);
HAS_START_AND_END(UNIFIED_MEMORY_COUNTER, CUpti_ActivityUnifiedMemoryCounter2);
HAS_START_AND_END(SYNCHRONIZATION, CUpti_ActivitySynchronization);
HAS_START_AND_END(GRAPH_TRACE, CUpti_ActivityGraphTrace2);
HAS_TIME(MARKER, CUpti_ActivityMarker2, timestamp);
HAS_TIME(MEMORY2, CUpti_ActivityMemory3, timestamp);
HAS_NO_TIME(DEVICE);
HAS_NO_TIME(DEVICE_ATTRIBUTE);
HAS_NO_TIME(CONTEXT);
HAS_NO_TIME(STREAM);
HAS_NO_TIME(NAME);
HAS_NO_TIME(MARKER_DATA);
HAS_NO_TIME(EXTERNAL_CORRELATION);
#if CUDA_VERSION >= 13000
HAS_TIME(CUDA_EVENT, CUpti_ActivityCudaEvent2, deviceTimestamp);
SAME_VALUE(Setting::kDeviceBytesForGraphs, CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_DEVICE_GRAPHS);
#endif

SAME_VALUE(nvtx::kNoTracking, NVTX_NO_PUSH_POP_TRACKING);
SAME_VALUE(nvtx::MessageType::kAscii, NVTX_MESSAGE_TYPE_ASCII);
SAME_VALUE(nvtx::MessageType::kWide, NVTX_MESSAGE_TYPE_UNICODE);
SAME_VALUE(nvtx::MessageType::kRegistered, NVTX_MESSAGE_TYPE_REGISTERED);
SAME_VALUE(sizeof(nvtx::EventAttributes), NVTX_EVENT_ATTRIB_STRUCT_SIZE);
SAME_MEMBER(nvtx::EventAttributes, size, nvtxEventAttributes_t, size);
SAME_MEMBER(nvtx::EventAttributes, messageType, nvtxEventAttributes_t, messageType);
SAME_MEMBER(nvtx::EventAttributes, message, nvtxEventAttributes_t, message);

#if CUDA_VERSION >= 12060
namespace pm {

// Only for decltype: the structure that a function takes.
template <typename Theirs>
Theirs argumentOf(CUptiResult (*function)(Theirs*));
template <typename Ours>
struct TheirsOf;

#define SAME_CALL(Ours, function, bytes)                            \
  template <>                                                       \
  struct TheirsOf<Ours> {                                           \
    using Type = decltype(argumentOf(function));                    \
  };                                                                \
  static_assert(std::string_view(Ours::kName) == #function);        \
  SAME_MEMBER(Ours, header.size, TheirsOf<Ours>::Type, structSize); \
  SAME_MEMBER(Ours, header.reserved, TheirsOf<Ours>::Type, pPriv);  \
  SAME_VALUE(kSizeOf<Ours>, bytes)
#define SAME_PARAMETER(Ours, ours, theirs) SAME_MEMBER(Ours, ours, TheirsOf<Ours>::Type, theirs)

SAME_VALUE(Support::kUnknown, CUPTI_PROFILER_CONFIGURATION_UNKNOWN);
SAME_VALUE(Support::kUnsupported, CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED);
SAME_VALUE(Support::kDisabled, CUPTI_PROFILER_CONFIGURATION_DISABLED);
SAME_VALUE(Support::kSupported, CUPTI_PROFILER_CONFIGURATION_SUPPORTED);
SAME_VALUE(kSamplingApi, CUPTI_PROFILER_PM_SAMPLING);
SAME_VALUE(kSamplingProfiler, CUPTI_PROFILER_TYPE_PM_SAMPLING);
SAME_VALUE(Trigger::kCycles, CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL);
SAME_VALUE(Trigger::kNanoseconds, CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);

// Where a later version has added a member, our structure ends before it.
SAME_CALL(Initialize, cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params_STRUCT_SIZE);

SAME_CALL(AskSupport, cuptiProfilerDeviceSupported, offsetof(CUpti_Profiler_DeviceSupported_Params, sku));
SAME_PARAMETER(AskSupport, device, cuDevice);
SAME_PARAMETER(AskSupport, overall, isSupported);
SAME_PARAMETER(AskSupport, architecture, architecture);
SAME_PARAMETER(AskSupport, sli, sli);
SAME_PARAMETER(AskSupport, virtualGpu, vGpu);
SAME_PARAMETER(AskSupport, confidentialComputing, confidentialCompute);
SAME_PARAMETER(AskSupport, miningProcessor, cmp);
SAME_PARAMETER(AskSupport, wsl, wsl);
SAME_PARAMETER(AskSupport, api, api);

SAME_CALL(GetChip, cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params_STRUCT_SIZE);
SAME_PARAMETER(GetChip, device, deviceIndex);
SAME_PARAMETER(GetChip, chip, pChipName);

SAME_CALL(GetAvailability, cuptiPmSamplingGetCounterAvailability,
          CUpti_PmSampling_GetCounterAvailability_Params_STRUCT_SIZE);
SAME_PARAMETER(GetAvailability, device, deviceIndex);
SAME_PARAMETER(GetAvailability, imageSize, counterAvailabilityImageSize);
SAME_PARAMETER(GetAvailability, image, pCounterAvailabilityImage);

SAME_CALL(CreateHost, cuptiProfilerHostInitialize,
          offsetof(CUpti_Profiler_Host_Initialize_Params, pSinglePassMetricSetName));
SAME_PARAMETER(CreateHost, profiler, profilerType);
SAME_PARAMETER(CreateHost, chip, pChipName);
SAME_PARAMETER(CreateHost, availability, pCounterAvailabilityImage);
SAME_PARAMETER(CreateHost, host, pHostObject);

SAME_CALL(DestroyHost, cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE);
SAME_PARAMETER(DestroyHost, host, pHostObject);

SAME_CALL(AddMetrics, cuptiProfilerHostConfigAddMetrics,
          CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE);
SAME_PARAMETER(AddMetrics, host, pHostObject);
SAME_PARAMETER(AddMetrics, names, ppMetricNames);
SAME_PARAMETER(AddMetrics, count, numMetrics);

SAME_CALL(GetConfigurationSize, cuptiProfilerHostGetConfigImageSize,
          CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE);
SAME_PARAMETER(GetConfigurationSize, host, pHostObject);
SAME_PARAMETER(GetConfigurationSize, size, configImageSize);

SAME_CALL(GetConfiguration, cuptiProfilerHostGetConfigImage,
          CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE);
SAME_PARAMETER(GetConfiguration, host, pHostObject);
SAME_PARAMETER(GetConfiguration, size, configImageSize);
SAME_PARAMETER(GetConfiguration, configuration, pConfigImage);

SAME_CALL(CountPasses, cuptiProfilerHostGetNumOfPasses,
          CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE);
SAME_PARAMETER(CountPasses, size, configImageSize);
SAME_PARAMETER(CountPasses, configuration, pConfigImage);
SAME_PARAMETER(CountPasses, passes, numOfPasses);

SAME_CALL(Evaluate, cuptiProfilerHostEvaluateToGpuValues,
          CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE);
SAME_PARAMETER(Evaluate, host, pHostObject);
SAME_PARAMETER(Evaluate, image, pCounterDataImage);
SAME_PARAMETER(Evaluate, imageSize, counterDataImageSize);
SAME_PARAMETER(Evaluate, sample, rangeIndex);
SAME_PARAMETER(Evaluate, names, ppMetricNames);
SAME_PARAMETER(Evaluate, count, numMetrics);
SAME_PARAMETER(Evaluate, values, pMetricValues);

SAME_CALL(Enable, cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params_STRUCT_SIZE);
SAME_PARAMETER(Enable, device, deviceIndex);
SAME_PARAMETER(Enable, sampler, pPmSamplingObject);

SAME_CALL(Configure, cuptiPmSamplingSetConfig,
          offsetof(CUpti_PmSampling_SetConfig_Params, hwBufferAppendMode));
SAME_PARAMETER(Configure, sampler, pPmSamplingObject);
SAME_PARAMETER(Configure, configurationSize, configSize);
SAME_PARAMETER(Configure, configuration, pConfig);
SAME_PARAMETER(Configure, bufferSize, hardwareBufferSize);
SAME_PARAMETER(Configure, interval, samplingInterval);
SAME_PARAMETER(Configure, trigger, triggerMode);

SAME_CALL(Start, cuptiPmSamplingStart, CUpti_PmSampling_Start_Params_STRUCT_SIZE);
SAME_PARAMETER(Start, sampler, pPmSamplingObject);

SAME_CALL(Stop, cuptiPmSamplingStop, CUpti_PmSampling_Stop_Params_STRUCT_SIZE);
SAME_PARAMETER(Stop, sampler, pPmSamplingObject);

SAME_CALL(Disable, cuptiPmSamplingDisable, CUpti_PmSampling_Disable_Params_STRUCT_SIZE);
SAME_PARAMETER(Disable, sampler, pPmSamplingObject);

SAME_CALL(GetImageSize, cuptiPmSamplingGetCounterDataSize,
          CUpti_PmSampling_GetCounterDataSize_Params_STRUCT_SIZE);
SAME_PARAMETER(GetImageSize, sampler, pPmSamplingObject);
SAME_PARAMETER(GetImageSize, names, pMetricNames);
SAME_PARAMETER(GetImageSize, count, numMetrics);
SAME_PARAMETER(GetImageSize, maxSamples, maxSamples);
SAME_PARAMETER(GetImageSize, imageSize, counterDataSize);

SAME_CALL(ClearImage, cuptiPmSamplingCounterDataImageInitialize,
          CUpti_PmSampling_CounterDataImage_Initialize_Params_STRUCT_SIZE);
SAME_PARAMETER(ClearImage, sampler, pPmSamplingObject);
SAME_PARAMETER(ClearImage, imageSize, counterDataSize);
SAME_PARAMETER(ClearImage, image, pCounterData);

SAME_CALL(Decode, cuptiPmSamplingDecodeData, CUpti_PmSampling_DecodeData_Params_STRUCT_SIZE);
SAME_PARAMETER(Decode, sampler, pPmSamplingObject);
SAME_PARAMETER(Decode, image, pCounterDataImage);
SAME_PARAMETER(Decode, imageSize, counterDataImageSize);
SAME_PARAMETER(Decode, stopReason, decodeStopReason);
SAME_PARAMETER(Decode, hasOverflowed, overflow);

SAME_CALL(CountSamples, cuptiPmSamplingGetCounterDataInfo,
          CUpti_PmSampling_GetCounterDataInfo_Params_STRUCT_SIZE);
SAME_PARAMETER(CountSamples, image, pCounterDataImage);
SAME_PARAMETER(CountSamples, imageSize, counterDataImageSize);
SAME_PARAMETER(CountSamples, room, numTotalSamples);
SAME_PARAMETER(CountSamples, begun, numPopulatedSamples);
SAME_PARAMETER(CountSamples, complete, numCompletedSamples);

SAME_CALL(GetTimes, cuptiPmSamplingCounterDataGetSampleInfo,
          CUpti_PmSampling_CounterData_GetSampleInfo_Params_STRUCT_SIZE);
SAME_PARAMETER(GetTimes, sampler, pPmSamplingObject);
SAME_PARAMETER(GetTimes, image, pCounterDataImage);
SAME_PARAMETER(GetTimes, imageSize, counterDataImageSize);
SAME_PARAMETER(GetTimes, sample, sampleIndex);
SAME_PARAMETER(GetTimes, startNs, startTimestamp);
SAME_PARAMETER(GetTimes, endNs, endTimestamp);

}  // namespace pm
#endif

}  // namespace gpu_tracer::cuda
