// A stand-in for libcuda.so.1, with the calls and the three kernels of test/support/cuda/driver.js. Work
// takes effect at once, and is given the times at which a GPU would run it. CUDA_STAND_IN_VERSION is the
// version of CUDA that the driver claims to support.

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "tool.h"

using stand_in::kNever;
using stand_in::nowNs;
using stand_in::Work;

struct CUfunc_st {
  std::string name;
};
struct CUevent_st {
  CUstream_st stream;
};
struct CUgraph_st {
  // Their times count from the launch of the graph.
  std::vector<std::pair<Work, std::function<void()>>> nodes;
};

namespace {

constexpr uint64_t kLaunchNs = 4000;
constexpr uint64_t kShortWorkNs = 1500;

// It is never destroyed, because a tool may call the driver at exit.
struct Gpu {
  std::mutex mutex;
  std::deque<CUstream_st> streams{{7, 0, nullptr}};
  std::deque<CUfunc_st> functions;
  std::deque<CUevent_st> events;
  std::deque<CUgraph_st> graphs;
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

CUcontext context() { return reinterpret_cast<CUcontext>(&gpu()); }
CUresult status() { return nowNs() >= gpu().crashNs ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }

void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (const stand_in::Tool* attached = tool) attached->onCallback(domain, id, data);
}

void notifyOfResource(CUpti_CallbackIdResource id) {
  CUpti_ResourceData data{};
  data.context = context();
  notify(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

// Runs `body` between the two callbacks of a call.
CUresult call(CUpti_CallbackId id, const void* parameters, const std::function<void()>& body) {
  CUresult result = CUDA_SUCCESS;
  uint64_t scratch = 0;
  correlation = ++lastCorrelation;
  CUpti_CallbackData data{CUPTI_API_ENTER, "", parameters, &result,    nullptr,
                          context(),       1,  &scratch,   correlation};
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  if (status() == CUDA_SUCCESS) body();
  result = status();
  data.callbackSite = CUPTI_API_EXIT;
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  return result;
}

void run(Work work, const std::function<void()>& effect) {
  effect();
  work.correlation = correlation;
  if (const stand_in::Tool* attached = tool) attached->onWork(work);
}

// `work` comes with its duration as its end. Returns when it will end.
uint64_t enqueue(CUstream handle, Work work, const std::function<void()>& effect) {
  CUstream stream = stand_in::streamOf(handle);
  std::unique_lock lock(gpu().mutex);
  work.stream = stream->id;
  work.startNs = stream->graph != nullptr ? stream->endNs : std::max(stream->endNs, nowNs() + kLaunchNs);
  stream->endNs = work.endNs = std::min(work.startNs + work.endNs, kNever);
  if (work.endNs == kNever) gpu().crashNs = std::min<uint64_t>(gpu().crashNs, work.startNs);
  if (stream->graph != nullptr) {
    stream->graph->nodes.emplace_back(work, effect);
    lock.unlock();
    notifyOfResource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
  } else {
    run(work, effect);
  }
  return work.endNs;
}

void waitUntil(uint64_t timeNs) {
  while (nowNs() < std::min<uint64_t>(timeNs, gpu().crashNs)) std::this_thread::yield();
}

void copy(void* to, const void* from, size_t bytes, CUpti_ActivityMemcpyKind kind) {
  if (bytes == 0) return;
  Work work{CUPTI_ACTIVITY_KIND_MEMCPY, 0, kShortWorkNs};
  work.copyKind = kind;
  work.bytes = bytes;
  waitUntil(enqueue(nullptr, work, [=] { std::memcpy(to, from, bytes); }));
}

void launch(CUfunction function, const CUlaunchConfig& config, void** arguments) {
  const uint64_t argument = *static_cast<uint64_t*>(arguments[0]);
  const auto is = [function](const char* name) { return function->name.find(name) != std::string::npos; };
  Work work{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 0, is("crash") ? kNever : kShortWorkNs};
  if (is("spin")) work.endNs += argument;
  work.name = function->name.c_str();
  work.launch = config;
  const uint32_t threads = config.gridDimX * config.gridDimY * config.gridDimZ * config.blockDimX *
                           config.blockDimY * config.blockDimZ;
  enqueue(config.hStream, work, [argument, threads, adds = is("4demo3add")] {
    if (adds) *reinterpret_cast<uint32_t*>(argument) += threads;
  });
}

template <typename Object>
Object* create(std::deque<Object>& list, Object object) {
  const std::lock_guard lock(gpu().mutex);
  return &list.emplace_back(std::move(object));
}

}  // namespace

void stand_in::attach(const Tool* newTool) { tool = newTool; }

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
  *count = 1;
  return started ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int room, CUdevice /*device*/) {
  std::strncpy(name, "Stand-in GPU", room);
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
  return call(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, &parameters,
              [] { notifyOfResource(CUPTI_CBID_RESOURCE_MODULE_LOADED); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* name) {
  *function = create(gpu().functions, {name});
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

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  // A captured stream forgets its time, so the work before must end first.
  waitUntil(stream->endNs);
  *stream = {stream->id, 0, create(gpu().graphs, {})};
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  *graph = stream->graph;
  const std::lock_guard lock(gpu().mutex);
  for (CUstream_st& each : gpu().streams) {
    if (each.graph == *graph) each = {each.id, 0, nullptr};
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long /*flags*/) {
  *executable = reinterpret_cast<CUgraphExec>(graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  const cuGraphLaunch_params parameters{executable, stream};
  return call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &parameters, [&] {
    const std::lock_guard lock(gpu().mutex);
    const uint64_t startNs = std::max(stream->endNs, nowNs() + kLaunchNs);
    for (auto [work, effect] : reinterpret_cast<CUgraph>(executable)->nodes) {
      work.startNs += startNs;
      work.endNs += startNs;
      stream->endNs = std::max(stream->endNs, work.endNs);
      run(work, effect);
    }
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void** arguments, void** extra) {
  const cuLaunchKernel_params parameters{function, gridX,       gridY,  gridZ,     blockX, blockY,
                                         blockZ,   sharedBytes, stream, arguments, extra};
  const CUlaunchConfig config{gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, nullptr, 0};
  return call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &parameters,
              [&] { launch(function, config, arguments); });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  const cuMemAlloc_v2_params parameters{address, bytes};
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &parameters, [&] {
    *address = reinterpret_cast<CUdeviceptr>(create(gpu().memory, std::vector<char>(bytes))->data());
  });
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
  return call(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, &parameters, [&] {
    Work work{CUPTI_ACTIVITY_KIND_MEMSET, 0, kShortWorkNs};
    work.bytes = bytes;
    enqueue(stream, work, [=] { std::memset(reinterpret_cast<void*>(address), value, bytes); });
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)

// Lets the next kernel in the default stream start this much before the last ends, as a programmatic
// dependent launch does.
extern "C" int standInOverlapNext(uint64_t ns) {
  stand_in::streamOf(nullptr)->endNs -= ns;
  return 0;
}

// Runs a fill that no call has launched, as a graph that a kernel launches does.
extern "C" int standInLaunchFromDevice() {
  correlation = ++lastCorrelation;
  enqueue(nullptr, {CUPTI_ACTIVITY_KIND_MEMSET, 0, kShortWorkNs}, [] {});
  return 0;
}
