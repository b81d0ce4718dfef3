// A stand-in for libcuda.so.1, with the calls and the kernels of test/support/cuda/driver.js. Work
// takes effect at once, and is given the times at which a GPU would run it. CUDA_STAND_IN_VERSION is the
// version of CUDA that the driver claims to support, and CUDA_STAND_IN_CAPABILITY ten times the GPU's compute
// capability. CUDA_STAND_IN_GPUS is how many GPUs it shows, of which only the first runs work.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "module.h"
#include "timeline.h"

using stand_in::kNever;
using stand_in::nowNs;
using stand_in::Work;

struct CUmod_st {
  std::vector<CUfunc_st> functions;
};
struct CUevent_st {
  CUstream_st stream;
};
struct CUgraphNode_st {
  CUgraphNodeType type;
  // Its times count from the launch of the graph.
  Work work{};
  // Returns how long the work runs that it launches from the GPU.
  std::function<uint64_t()> effect{};
  CUDA_CONDITIONAL_NODE_PARAMS condition{};
  // A child graph is the only one.
  std::vector<CUgraph> bodies{};
};
struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
  // When all that has been added so far ends.
  uint64_t endNs = 0;
};
struct CUgraphExec_st {
  CUgraph graph;
  uint32_t id;
  bool isOlderThanTool;
};

namespace {

constexpr uint64_t kLaunchNs = 4000;
constexpr uint64_t kShortWorkNs = 1500;

using Effect = std::function<uint64_t()>;

// A CUgraphConditionalHandle points to one.
struct Condition {
  unsigned initial;
  unsigned value;
};

// It is never destroyed, because a tool may call the driver at exit.
struct Gpu {
  std::mutex mutex;
  std::deque<CUstream_st> streams{{7, 0, nullptr}};
  std::map<std::string, CUmod_st> modules;
  std::deque<CUfunc_st> functions;
  std::deque<CUevent_st> events;
  std::deque<CUgraph_st> graphs;
  std::deque<CUgraphExec_st> executables;
  std::deque<Condition> conditions;
  std::deque<std::vector<char>> memory;
  std::atomic<uint64_t> crashNs{kNever};
};

Gpu& gpu() {
  static auto& state = *new Gpu;
  return state;
}

std::atomic<bool> started{false};
std::atomic<const stand_in::Tool*> tool{nullptr};
std::atomic<uint32_t> lastCorrelation{0};
thread_local uint32_t correlation = 0;
thread_local int callDepth = 0;

CUcontext context() { return reinterpret_cast<CUcontext>(&gpu()); }
CUresult status() { return nowNs() >= gpu().crashNs ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }

void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (const stand_in::Tool* attached = tool) attached->onCallback(domain, id, data);
}

void notifyOfResource(CUpti_CallbackIdResource id, void* descriptor = nullptr) {
  CUpti_ResourceData data{};
  data.context = context();
  data.resourceDescriptor = descriptor;
  notify(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

// Runs `body` between the two callbacks of a call.
CUresult call(CUpti_CallbackId id, const void* parameters, const std::function<void()>& body,
              const char* symbol = nullptr) {
  CUresult result = CUDA_SUCCESS;
  uint64_t scratch = 0;
  // A call from inside a callback has the number of the call around it.
  if (callDepth++ == 0) correlation = ++lastCorrelation;
  CUpti_CallbackData data{CUPTI_API_ENTER, "", parameters, &result,    symbol,
                          context(),       1,  &scratch,   correlation};
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  if (status() == CUDA_SUCCESS) body();
  result = status();
  data.callbackSite = CUPTI_API_EXIT;
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  callDepth--;
  return result;
}

void record(Work work) {
  work.correlation = correlation;
  stand_in::addToTimeline(work);
  if (const stand_in::Tool* attached = tool) attached->onWork(work);
}

// `work` comes with its duration as its end. Returns when it will end.
uint64_t enqueue(CUstream handle, Work work, const Effect& effect) {
  CUstream stream = stand_in::streamOf(handle);
  std::unique_lock lock(gpu().mutex);
  work.stream = stream->id;
  work.startNs = stream->graph != nullptr ? stream->endNs : std::max(stream->endNs, nowNs() + kLaunchNs);
  stream->endNs = work.endNs = std::min(work.startNs + work.endNs, kNever);
  if (work.endNs == kNever) gpu().crashNs = std::min<uint64_t>(gpu().crashNs, work.startNs);
  if (stream->graph != nullptr) {
    const bool isFill = work.kind == CUPTI_ACTIVITY_KIND_MEMSET;
    stream->graph->nodes.push_back(
        {isFill ? CU_GRAPH_NODE_TYPE_MEMSET : CU_GRAPH_NODE_TYPE_KERNEL, work, effect});
    stream->graph->endNs = std::max(stream->graph->endNs, work.endNs);
    lock.unlock();
    notifyOfResource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
  } else {
    stream->endNs += effect();
    record(work);
  }
  return work.endNs;
}

using NodeVisitor = std::function<void(const CUgraphNode_st& node, const Work& work, bool isInBody)>;

// Returns when it ends. The nodes that were added after a conditional node or a child graph wait for that.
uint64_t runGraph(CUgraph graph, uint64_t startNs, const NodeVisitor& visit, bool isBody = false) {
  uint64_t endNs = startNs;
  uint64_t launchedNs = 0;
  for (const CUgraphNode_st& node : graph->nodes) {
    const uint64_t beforeNs = endNs;
    if (node.type == CU_GRAPH_NODE_TYPE_GRAPH) {
      endNs = runGraph(node.bodies.front(), endNs, visit, isBody);
    } else if (node.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      Condition& condition = *reinterpret_cast<Condition*>(node.condition.handle);
      condition.value = condition.initial;
      // The type 2 is a switch, which the headers of CUDA 12.4 lack.
      const bool isSwitch = node.condition.type > CU_GRAPH_COND_TYPE_WHILE;
      do {
        const size_t body = isSwitch ? condition.value : static_cast<size_t>(condition.value == 0);
        if (body < node.bodies.size()) endNs = runGraph(node.bodies[body], endNs, visit, true);
      } while (node.condition.type == CU_GRAPH_COND_TYPE_WHILE && condition.value != 0);
    } else {
      Work work = node.work;
      work.startNs += startNs;
      work.endNs += startNs;
      work.isGraphNode = true;
      endNs = std::max(endNs, work.endNs);
      launchedNs += node.effect();
      visit(node, work, isBody);
      continue;
    }
    startNs += endNs - beforeNs;
  }
  return endNs + launchedNs;
}

void launchGraph(const CUgraphExec_st& executable, CUstream stream) {
  // A body runs in a stream of the driver's own.
  constexpr uint32_t kBodyStream = 11;
  std::map<const CUgraphNode_st*, Work> lastRuns;
  bool hasOtherNodes = false;
  const auto visit = [&](const CUgraphNode_st& node, Work work, bool isInBody) {
    work.graph = executable.id;
    work.stream = isInBody ? kBodyStream : stream->id;
    hasOtherNodes = hasOtherNodes || !isInBody;
    const stand_in::Tool* const attached = tool;
    if (!isInBody) {
      record(work);
    } else if (executable.isOlderThanTool) {
      lastRuns[&node] = work;
    } else if (attached != nullptr && !attached->onBodyWork(work)) {
      gpu().crashNs = std::min<uint64_t>(gpu().crashNs, work.startNs);
    }
  };
  stream->endNs = runGraph(executable.graph, std::max(stream->endNs, nowNs() + kLaunchNs), visit);
  // CUPTI then takes a body's kernels for plain nodes, which have one record in a launch.
  for (auto& [node, work] : lastRuns) {
    if (hasOtherNodes) work.graph = 0;
    record(work);
  }
}

void waitUntil(uint64_t timeNs) {
  while (nowNs() < std::min<uint64_t>(timeNs, gpu().crashNs)) std::this_thread::yield();
}

void copy(void* to, const void* from, size_t bytes, CUpti_ActivityMemcpyKind kind) {
  if (bytes == 0) return;
  Work work{CUPTI_ACTIVITY_KIND_MEMCPY, 0, kShortWorkNs};
  work.copyKind = kind;
  work.bytes = bytes;
  waitUntil(enqueue(nullptr, work, [=] {
    std::memcpy(to, from, bytes);
    return 0;
  }));
}

void launch(CUfunction function, const CUlaunchConfig& config, void** arguments) {
  const uint64_t argument = *static_cast<uint64_t*>(arguments[0]);
  const auto is = [function](const char* name) { return function->name.find(name) != std::string::npos; };
  Work work{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 0, is("crash") ? kNever : kShortWorkNs};
  if (is("spin")) work.endNs += argument;
  work.function = function;
  work.launch = config;
  const uint32_t threads = config.gridDimX * config.gridDimY * config.gridDimZ * config.blockDimX *
                           config.blockDimY * config.blockDimZ;
  Effect effect = [] { return 0; };
  if (is("4demo3add")) {
    effect = [=] {
      *reinterpret_cast<uint32_t*>(argument) += threads;
      return 0;
    };
  } else if (function->name == "repeat") {
    effect = [=] {
      auto& [handle, rounds, count] = *reinterpret_cast<std::array<uint64_t, 3>*>(argument);
      reinterpret_cast<Condition*>(handle)->value = ++count % rounds != 0 ? 1 : 0;
      return 0;
    };
  } else if (function->name == "launchGraph") {
    // CUPTI has no record of what these two launch.
    effect = [=] { return runGraph(reinterpret_cast<CUgraphExec>(argument)->graph, 0, [](auto&&...) {}); };
  } else if (function->name == "launchChild") {
    effect = [=] { return argument; };
  }
  enqueue(config.hStream, work, effect);
}

void fill(CUstream stream, CUdeviceptr address, uint32_t value, size_t bytes) {
  if (bytes == 0) return;
  Work work{CUPTI_ACTIVITY_KIND_MEMSET, 0, kShortWorkNs};
  work.bytes = bytes;
  work.value = value;
  enqueue(stream, work, [=] {
    std::memset(reinterpret_cast<void*>(address), static_cast<uint8_t>(value), bytes);
    return 0;
  });
}

template <typename Object>
Object* create(std::deque<Object>& list, Object object) {
  const std::lock_guard lock(gpu().mutex);
  return &list.emplace_back(std::move(object));
}

}  // namespace

bool stand_in::attach(const Tool* newTool) {
  if (newTool != nullptr && tool != nullptr && tool != newTool) return false;
  tool = newTool;
  return true;
}

uint32_t stand_in::idOf(CUgraphExec graph) { return graph->id; }

CUstream stand_in::streamOf(CUstream handle) {
  const std::lock_guard lock(gpu().mutex);
  return handle != nullptr ? handle : &gpu().streams.front();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)

CUresult cuInit(unsigned /*flags*/) {
  const char* const injection = std::getenv("CUDA_INJECTION64_PATH");
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the real driver loads what it names too.
  void* const library = injection != nullptr && !started ? dlopen(injection, RTLD_NOW) : nullptr;
  if (library != nullptr) reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  started = true;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  const char* const claimed = std::getenv("CUDA_STAND_IN_VERSION");
  *version = claimed != nullptr ? std::stoi(claimed) : CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  const char* const shown = std::getenv("CUDA_STAND_IN_GPUS");
  *count = shown != nullptr ? std::stoi(shown) : 1;
  return started ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  const int capability = stand_in::capability();
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? capability / 10 : capability % 10;
  // An H200's.
  if (attribute == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *value = 3201000;
  if (attribute == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) *value = 6016;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int room, CUdevice /*device*/) {
  std::strncpy(name, "Stand-in GPU", room);
  return CUDA_SUCCESS;
}

// The headers of CUDA 13 give this name to its second version.
#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  std::memset(uuid->bytes, 0x11 * (device + 1), sizeof uuid->bytes);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* address, int room, CUdevice /*device*/) {
  std::strncpy(address, "0000:1a:00.0", room);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* result, CUdevice /*device*/) {
  *result = context();
  notifyOfResource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext* /*context*/) { return CUDA_SUCCESS; }
CUresult cuMemGetInfo(size_t* /*free*/, size_t* /*total*/) { return status(); }

CUresult cuCtxSynchronize() {
  return call(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, nullptr, [] {
    std::unique_lock lock(gpu().mutex);
    uint64_t endNs = 0;
    for (const CUstream_st& stream : gpu().streams) endNs = std::max(endNs, stream.endNs);
    lock.unlock();
    waitUntil(endNs);
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const cuModuleLoadData_params parameters{module, image};
  return call(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, &parameters, [&] {
    const std::string ptx = static_cast<const char*>(image);
    {
      const std::lock_guard lock(gpu().mutex);
      *module = &gpu().modules.try_emplace(ptx, CUmod_st{stand_in::functionsOf(ptx)}).first->second;
    }
    const std::string cubin = stand_in::cubinOf((*module)->functions);
    CUpti_ModuleResourceData loaded{1, cubin.size(), cubin.data()};
    notifyOfResource(CUPTI_CBID_RESOURCE_MODULE_LOADED, &loaded);
  });
}

// Unlike the real driver it has a kernel of any name, so that a test of names needs no PTX.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const auto known = std::find_if(module->functions.begin(), module->functions.end(),
                                  [name](const CUfunc_st& each) { return each.name == name; });
  *function = known != module->functions.end() ? &*known : create(gpu().functions, {name, ""});
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  static std::atomic<uint32_t> lastId{12};
  *stream = create(gpu().streams, {++lastId, 0, nullptr});
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  *event = create(gpu().events, {});
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  event->stream = *stand_in::streamOf(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned /*flags*/) {
  CUstream stream = stand_in::streamOf(handle);
  // An event from a capture draws the stream into it.
  if (stream->graph != event->stream.graph) *stream = {stream->id, 0, event->stream.graph};
  stream->endNs = std::max(stream->endNs, event->stream.endNs);
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  thread_local CUstreamCaptureMode current = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::swap(*mode, current);
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) {
  *graph = create(gpu().graphs, {});
  return CUDA_SUCCESS;
}

// What it captures comes after all that the graph has.
CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode* /*after*/,
                                     const CUgraphEdgeData* /*edges*/, size_t /*count*/,
                                     CUstreamCaptureMode /*mode*/) {
  // A captured stream forgets its time, so the work before must end first.
  waitUntil(stream->endNs);
  *stream = {stream->id, graph->endNs, graph};
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return cuStreamBeginCaptureToGraph(stream, create(gpu().graphs, {}), nullptr, nullptr, 0, mode);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  *graph = stream->graph;
  const std::lock_guard lock(gpu().mutex);
  for (CUstream_st& each : gpu().streams) {
    if (each.graph == *graph) each = {each.id, 0, nullptr};
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph /*graph*/,
                                        CUcontext /*context*/, unsigned initial, unsigned /*flags*/) {
  return call(CUPTI_DRIVER_TRACE_CBID_cuGraphConditionalHandleCreate, nullptr, [&] {
    *handle = reinterpret_cast<CUgraphConditionalHandle>(create(gpu().conditions, {initial, initial}));
  });
}

// It adds only conditional nodes.
CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* /*after*/,
                           const CUgraphEdgeData* /*edges*/, size_t /*count*/,
                           CUgraphNodeParams* parameters) {
  *node = create(graph->nodes, {parameters->type, {}, {}, parameters->conditional});
  for (unsigned i = 0; i < parameters->conditional.size; i++)
    (*node)->bodies.push_back(create(gpu().graphs, {}));
  parameters->conditional.phGraph_out = (*node)->bodies.data();
  return CUDA_SUCCESS;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* /*after*/,
                                  size_t /*count*/, CUgraph child) {
  *node = create(graph->nodes, {CU_GRAPH_NODE_TYPE_GRAPH, {}, {}, {}, {child}});
  return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  *count = graph->nodes.size();
  for (size_t i = 0; nodes != nullptr && i < *count; i++) nodes[i] = &graph->nodes[i];
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  *type = node->type;
  return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* graph) {
  *graph = node->bodies.front();
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  static std::atomic<uint32_t> lastId{0};
  const cuGraphInstantiateWithFlags_params parameters{executable, graph, flags};
  return call(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, &parameters,
              [&] { *executable = create(gpu().executables, {graph, ++lastId, tool == nullptr}); });
}

CUresult cuGraphUpload(CUgraphExec /*executable*/, CUstream /*stream*/) { return CUDA_SUCCESS; }

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  const cuGraphLaunch_params parameters{executable, stream};
  return call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &parameters, [&] {
    const std::lock_guard lock(gpu().mutex);
    launchGraph(*executable, stream);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void** arguments, void** extra) {
  const cuLaunchKernel_params parameters{function, gridX,       gridY,  gridZ,     blockX, blockY,
                                         blockZ,   sharedBytes, stream, arguments, extra};
  const CUlaunchConfig config{gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, nullptr, 0};
  return call(
      CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &parameters, [&] { launch(function, config, arguments); },
      function->name.c_str());
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  const cuMemAlloc_v2_params parameters{address, bytes};
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &parameters, [&] {
    *address = reinterpret_cast<CUdeviceptr>(create(gpu().memory, std::vector<char>(bytes))->data());
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned /*flags*/) {
  return cuMemAlloc(address, bytes);
}

// It takes a nanosecond for ten bytes, and CUPTI has no record of it.
CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes, CUmemLocation to, unsigned flags,
                               CUstream stream) {
  const cuMemPrefetchAsync_v2_params parameters{address, bytes, to, flags, stream};
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemPrefetchAsync_v2, &parameters,
              [&] { enqueue(stream, {CUPTI_ACTIVITY_KIND_INVALID, 0, bytes / 10}, [] { return 0; }); });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  const cuMemcpyHtoD_v2_params parameters{to, from, bytes};
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, &parameters,
              [&] { copy(reinterpret_cast<void*>(to), from, bytes, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD); });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  const cuMemcpyDtoH_v2_params parameters{to, from, bytes};
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2, &parameters,
              [&] { copy(to, reinterpret_cast<void*>(from), bytes, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH); });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  const cuMemsetD8Async_params parameters{address, value, bytes, stream};
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, &parameters,
              [&] { fill(stream, address, value, bytes); });
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
  const cuMemsetD32Async_params parameters{address, value, count, stream};
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemsetD32Async, &parameters,
              [&] { fill(stream, address, value, count * sizeof value); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)

// Lets the next kernel in the default stream start this much before the last ends, as a programmatic
// dependent launch does.
extern "C" int standInOverlapNext(uint64_t ns) {
  stand_in::streamOf(nullptr)->endNs -= ns;
  return 0;
}
