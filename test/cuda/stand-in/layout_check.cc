// Compiles only if native/cuda's own declarations match NVIDIA's headers.

#include <nvtx3/nvToolsExt.h>

#include "cuda/calls.h"
#include "cuda/nvtx_api.h"
#include "cuda/record_times.h"
#include "records.h"

namespace gpu_tracer::cuda {

#define SAME_VALUE(ours, theirs) static_assert(static_cast<int64_t>(ours) == static_cast<int64_t>(theirs))
#define SAME_MEMBER(Ours, ours, Theirs, theirs)                     \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(Theirs::theirs))

SAME_VALUE(Result::kSuccess, CUPTI_SUCCESS);
SAME_VALUE(Result::kInvalidParameter, CUPTI_ERROR_INVALID_PARAMETER);
SAME_VALUE(Result::kInvalidDevice, CUPTI_ERROR_INVALID_DEVICE);
SAME_VALUE(Result::kNotInitialized, CUPTI_ERROR_NOT_INITIALIZED);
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

}  // namespace gpu_tracer::cuda
