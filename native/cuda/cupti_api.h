// The part of CUPTI's interface that the tracer uses, declared here so that a build needs no CUDA.
// test/cuda/stand-in/layout_check.cc compares every number and offset with NVIDIA's headers.

#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu_tracer::cuda {

// A CUcontext, a CUstream or another of the driver's objects.
using Handle = void*;

// The values of CUptiResult that the tracer tells apart.
enum class Result : uint32_t {
  kSuccess = 0,
  kInvalidParameter = 1,
  kInvalidDevice = 2,
  kOutOfMemory = 8,
  kNotInitialized = 15,
  kHardwareBusy = 26,
  kInsufficientPrivileges = 35,
  kMultipleSubscribers = 39,
  kVirtualizedInsufficientPrivileges = 40,
};

enum class Domain : uint32_t { kDriverApi = 1, kResource = 3 };

// The callbacks of Domain::kResource.
enum class ResourceEvent : uint32_t { kContextCreated = 1, kModuleLoaded = 6, kGraphNodeCreated = 13 };

// What a callback of Domain::kDriverApi gets.
struct CallData {
  uint32_t isExit;
  const char* functionName;
  // A structure with one member for each parameter.
  const void* parameters;
  // Points to the CUresult, on exit.
  const uint32_t* result;
  // Of a kernel that it launches.
  const char* symbolName;
  Handle context;
  uint32_t contextId;
  // It is left to a guest.
  uint64_t* scratch;
  // The records of the work that the call launches have the same number.
  uint32_t correlation;
};

struct ModuleData {
  uint32_t id;
  size_t cubinSize;
  const char* cubin;
};

struct ResourceData {
  Handle context;
  Handle stream;
  // Only for ResourceEvent::kModuleLoaded.
  const ModuleData* module;
};

// Those of a graph's nodes that the tracer tells apart.
enum class NodeType : uint32_t { kKernel = 0, kCopy = 1, kFill = 2, kChildGraph = 4, kConditional = 13 };

// The first member of every activity record.
enum class RecordKind : uint32_t { kCopy = 1, kFill = 2, kKernel = 10, kPeerCopy = 22 };
// CUPTI sets this bit in the kind until it has filled the record in. Its headers do not name it.
constexpr uint32_t kIncompleteRecord = 1U << 31;

// Each version of CUPTI adds members to the end of its records. These have only the first, which are the same
// in CUDA 12 and 13.
struct KernelRecord {
  RecordKind kind;
  uint16_t cacheConfiguration;
  uint16_t registersPerThread;
  uint32_t globalCacheConfiguration[2];
  uint64_t startNs;
  uint64_t endNs;
  uint64_t childrenEndNs;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t staticSharedBytes;
  uint32_t dynamicSharedBytes;
  uint32_t localBytesPerThread;
  uint32_t localBytes;
  uint32_t correlation;
  int64_t gridId;
  // Mangled.
  const char* name;
  uint64_t launchDetails[4];
  uint64_t graphNode;
  uint32_t sharedMemoryLimit;
  // The id of the executable graph.
  uint32_t graph;
};

enum class CopyKind : uint8_t {
  kHostToDevice = 1,
  kDeviceToHost = 2,
  kHostToArray = 3,
  kArrayToHost = 4,
  kHostToHost = 9,
  kPeerToPeer = 10,
};

enum class MemoryKind : uint8_t { kPageable = 1 };

// A fill's record has its value in place of the four members after `kind`.
struct CopyRecord {
  RecordKind kind;
  CopyKind copyKind;
  MemoryKind from;
  MemoryKind to;
  uint8_t flags;
  uint64_t bytes;
  uint64_t startNs;
  uint64_t endNs;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  uint32_t correlation;
};

struct FillRecord {
  RecordKind kind;
  uint32_t value;
};

struct PeerCopyRecord {
  // Its `correlation` is something else here.
  CopyRecord copy;
  uint32_t otherEnds[3];
  uint32_t correlation;
};

// The flag of flushAll() that also asks for the buffers with unfinished work.
constexpr uint32_t kFlushForced = 1;

enum class Setting : uint32_t { kBufferForEachThread = 9, kDeviceBytesForGraphs = 10 };

// What cuptiGetVersion() gives. Up to CUDA 12.9 it counts releases.
constexpr uint32_t kCuda12Point0 = 18;
constexpr uint32_t kCuda12Point6 = 24;
constexpr uint32_t kCuda13 = 130000;

// CUPTI's functions. Each has the name of its member with "cupti" or "cuptiActivity" before it.
struct Cupti {
  using Callback = void (*)(void* user, Domain domain, uint32_t id, const void* data);
  using BufferRequested = void (*)(uint8_t** buffer, size_t* size, size_t* maxRecords);
  using BufferCompleted = void (*)(Handle context, uint32_t stream, uint8_t* buffer, size_t size,
                                   size_t usedSize);

  Result (*getVersion)(uint32_t* version);
  Result (*getResultString)(Result result, const char** text);
  Result (*subscribe)(void** subscriber, Callback callback, void* user);
  Result (*unsubscribe)(void* subscriber);
  Result (*getCallbackName)(Domain domain, uint32_t id, const char** name);
  Result (*enableCallback)(uint32_t enable, void* subscriber, Domain domain, uint32_t id);
  Result (*getDeviceId)(Handle context, uint32_t* device);
  Result (*getStreamIdEx)(Handle context, Handle stream, uint8_t perThread, uint32_t* id);
  Result (*registerTimestampCallback)(uint64_t (*now)());
  Result (*registerCallbacks)(BufferRequested requested, BufferCompleted completed);
  Result (*enable)(RecordKind kind);
  Result (*disable)(RecordKind kind);
  Result (*flushAll)(uint32_t flags);
  Result (*getNextRecord)(uint8_t* buffer, size_t usedSize, RecordKind** record);
  Result (*getNumDroppedRecords)(Handle context, uint32_t stream, size_t* count);
  Result (*setAttribute)(Setting setting, size_t* size, void* value);
  Result (*enableDomain)(uint32_t enable, void* subscriber, Domain domain);
  Result (*computeCapabilitySupported)(int major, int minor, int* isSupported);
  Result (*finalize)();
  // It is null before CUDA 12.3.
  Result (*getGraphExecId)(Handle graph, uint32_t* id);

  void* library;
  uint32_t version;
};

}  // namespace gpu_tracer::cuda
