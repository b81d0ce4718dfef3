// A stand-in for CUPTI, on top of the stand-in driver. It writes NVIDIA's own record structures, and does
// what CUPTI 12.4, 12.8, 13.0 and 13.2 were seen to do on an H200:
//
// - A record goes into a buffer during its call, marked as incomplete. From version 13 on each thread has its
//   own buffer, and takes a new one after each flush.
// - A flush fills in a thread's records up to the first whose work still runs, and gives back the buffers
//   that have no other.
// - The kernels in the body of a conditional node get their records in a flush, without a correlation, and
//   only from version 12.6 on. They use up a buffer that is never emptied, and before 13.2 they overrun it.
// - Work that the GPU launches has no record.
//
// pm_sampling.cc has the sampling of counters. These variables make it play another version, or fail:
//
//   CUPTI_STAND_IN_VERSION     What cuptiGetVersion() gives.
//   CUPTI_STAND_IN_SUBSCRIBE   What cuptiSubscribe() returns.
//   CUPTI_STAND_IN_ENABLE      What cuptiActivityEnable() returns.
//   CUPTI_STAND_IN_DROP        The number of a record, from 1, for which it has no memory.
//   CUPTI_STAND_IN_NO_TIMES    The number of one whose times it leaves at 0.
//   CUPTI_STAND_IN_BAD_CLOCK   The number of one whose times are on another clock.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "cupti_state.h"
#include "records.h"
#include "tool.h"

namespace {

using stand_in::setting;
using stand_in::Work;

uint32_t version() {
  static const uint32_t value = setting("VERSION", CUPTI_API_VERSION);
  return value;
}
bool isVersion13() { return version() >= 130000; }

constexpr uint32_t kIncomplete = 1U << 31;

struct Buffer {
  std::thread::id thread;
  uint8_t* bytes = nullptr;
  size_t size = 0;
  size_t maxRecords = 0;
  size_t used = 0;
  std::vector<Work> work{};
  bool takesMore = true;
  // How many of its records have been filled in, and their bytes.
  size_t finished = 0;
  size_t finishedBytes = 0;
};

// It is never destroyed, because the subscriber flushes at exit.
struct Activity {
  std::mutex mutex;
  std::mutex deliveryMutex;
  std::list<Buffer> buffers;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  uint32_t records = 0;
  size_t dropped = 0;
  std::vector<Work> bodyWork;
  size_t bodyBytes = 0;
  size_t bodyCapacity = size_t{16} << 20;
  // The copies of kernels' names.
  std::set<std::pair<const CUfunc_st*, std::string>> names;
};

Activity& activity() {
  static auto& state = *new Activity;
  return state;
}

std::atomic<CUpti_CallbackFunc> subscriber{nullptr};
std::atomic<void*> subscriberData{nullptr};
std::array<std::array<std::atomic<bool>, CUPTI_DRIVER_TRACE_CBID_SIZE>, CUPTI_CB_DOMAIN_SIZE> callbacks{};
std::array<std::atomic<bool>, CUPTI_ACTIVITY_KIND_COUNT> kinds{};
std::atomic<bool> usesSubscribersClock{false};

size_t sizeOf(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return sizeof(NewestKernel);
  return kind == CUPTI_ACTIVITY_KIND_MEMCPY ? sizeof(NewestCopy) : sizeof(NewestFill);
}

template <typename Record>
Record& startRecord(uint8_t* at, const Work& work) {
  auto& record = *reinterpret_cast<Record*>(at);
  record.streamId = work.stream;
  record.correlationId = work.correlation;
  record.graphId = work.graph;
  record.graphNodeId = work.isGraphNode ? 1 : 0;
  if (work.endNs == 0) return record;
  const uint64_t offsetNs = stand_in::clockOffsetNs();
  record.start = work.startNs + offsetNs;
  record.end = work.endNs + offsetNs;
  return record;
}

void write(uint8_t* at, Work work, bool isComplete) {
  if (!isComplete) work.endNs = 0;
  if (work.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    auto& fill = startRecord<NewestFill>(at, work);
    fill.bytes = work.bytes;
    fill.value = work.value;
  } else if (work.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    auto& copy = startRecord<NewestCopy>(at, work);
    const bool isUpload = work.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    copy.copyKind = work.copyKind;
    copy.srcKind = isUpload ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    copy.dstKind = isUpload ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    copy.bytes = work.bytes;
  } else {
    auto& kernel = startRecord<NewestKernel>(at, work);
    // Before version 13, all the kernels of one name share a copy of it.
    kernel.name = activity()
                      .names.emplace(isVersion13() ? work.function : nullptr, work.function->name)
                      .first->second.c_str();
    kernel.registersPerThread = static_cast<uint16_t>(std::max(16U, work.function->registers()));
    kernel.gridX = static_cast<int32_t>(work.launch.gridDimX);
    kernel.gridY = static_cast<int32_t>(work.launch.gridDimY);
    kernel.gridZ = static_cast<int32_t>(work.launch.gridDimZ);
    kernel.blockX = static_cast<int32_t>(work.launch.blockDimX);
    kernel.blockY = static_cast<int32_t>(work.launch.blockDimY);
    kernel.blockZ = static_cast<int32_t>(work.launch.blockDimZ);
    kernel.dynamicSharedMemory = static_cast<int32_t>(work.launch.sharedMemBytes);
  }
  __atomic_store_n(reinterpret_cast<uint32_t*>(at), work.kind | (isComplete ? 0 : kIncomplete),
                   __ATOMIC_RELEASE);
}

// Call it with the lock held. CUPTI's own thread has no id here.
void append(const Work& work, std::thread::id thread) {
  Activity& state = activity();
  if (!isVersion13()) thread = {};
  const auto own = std::find_if(state.buffers.rbegin(), state.buffers.rend(),
                                [thread](const Buffer& buffer) { return buffer.thread == thread; });
  Buffer* buffer = own != state.buffers.rend() && own->takesMore ? &*own : nullptr;
  if (buffer == nullptr || buffer->used + sizeOf(work.kind) > buffer->size ||
      buffer->work.size() == buffer->maxRecords) {
    buffer = &state.buffers.emplace_back(Buffer{thread});
    state.request(&buffer->bytes, &buffer->size, &buffer->maxRecords);
    std::fill_n(reinterpret_cast<volatile uint64_t*>(buffer->bytes), buffer->size / sizeof(uint64_t), 0);
  }
  write(buffer->bytes + buffer->used, work, false);
  buffer->used += sizeOf(work.kind);
  buffer->work.push_back(work);
}

void onWork(const Work& launched) {
  if (!kinds[launched.kind]) return;
  Activity& state = activity();
  const std::lock_guard lock(state.mutex);
  const uint32_t number = ++state.records;
  static const uint32_t drop = setting("DROP"), noTimes = setting("NO_TIMES"),
                        badClock = setting("BAD_CLOCK");
  if (number == drop) return void(state.dropped++);
  Work work = launched;
  if (number == noTimes) work.endNs = 0;
  if (number == badClock) work.startNs = work.endNs = 1;
  append(work, std::this_thread::get_id());
}

bool onBodyWork(const Work& work) {
  constexpr uint32_t kVersion12Point6 = 24;
  constexpr size_t kBytesPerRun = 48;
  const bool givesRecords = version() >= kVersion12Point6;
  if (givesRecords && !kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL]) return true;
  Activity& state = activity();
  const std::lock_guard lock(state.mutex);
  state.bodyBytes += kBytesPerRun;
  if (state.bodyBytes > state.bodyCapacity) {
    state.dropped++;
    return version() >= 130200;
  }
  if (givesRecords) state.bodyWork.push_back(work);
  return true;
}

void onCallback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (const CUpti_CallbackFunc callback = subscriber; callback != nullptr && callbacks[domain][id])
    callback(subscriberData, domain, id, data);
}

constexpr stand_in::Tool kTool{onCallback, onWork, onBodyWork};

}  // namespace

// By default, CUPTI's times count from 1970.
uint64_t stand_in::clockOffsetNs() { return usesSubscribersClock ? 0 : uint64_t{1} << 60; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUptiResult cuptiGetVersion(uint32_t* version) {
  *version = ::version();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  *text = result == CUPTI_ERROR_NOT_SUPPORTED ? "CUPTI_ERROR_NOT_SUPPORTED" : "CUPTI_ERROR_UNKNOWN";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiComputeCapabilitySupported(int major, int minor, int* isSupported) {
  const int capability = 10 * major + minor;
  *isSupported = isVersion13() ? capability >= 75 : capability <= 90;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* data) {
  if (const uint32_t failure = setting("SUBSCRIBE")) return static_cast<CUptiResult>(failure);
  // Another copy of CUPTI keeps the driver until it is finalized.
  if (subscriber != nullptr || !stand_in::attach(&kTool))
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  int isSupported = 0;
  cuptiComputeCapabilitySupported(stand_in::capability() / 10, stand_in::capability() % 10, &isSupported);
  if (isSupported == 0) return CUPTI_ERROR_INVALID_DEVICE;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&subscriber);
  subscriberData = data;
  subscriber = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  subscriber = nullptr;
  stand_in::attach(nullptr);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
  subscriber = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, uint32_t id, const char** name) {
#define STAND_IN_CALL(call) std::pair<uint32_t, const char*>(CUPTI_DRIVER_TRACE_CBID_##call, #call)
  for (const auto& [known, text] :
       {STAND_IN_CALL(cuCtxSynchronize), STAND_IN_CALL(cuModuleLoadData), STAND_IN_CALL(cuGraphLaunch),
        STAND_IN_CALL(cuLaunchKernel), STAND_IN_CALL(cuMemAlloc_v2), STAND_IN_CALL(cuMemcpyHtoD_v2),
        STAND_IN_CALL(cuMemcpyDtoH_v2), STAND_IN_CALL(cuMemsetD8Async), STAND_IN_CALL(cuMemsetD32Async),
        STAND_IN_CALL(cuMemPrefetchAsync_v2), STAND_IN_CALL(cuGraphInstantiateWithFlags),
        STAND_IN_CALL(cuGraphConditionalHandleCreate)}) {
    *name = text;
    if (known == id) return CUPTI_SUCCESS;
  }
  return CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  callbacks.at(domain).at(id) = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                              CUpti_CallbackDomain domain) {
  for (std::atomic<bool>& callback : callbacks.at(domain)) callback = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphExecId(CUgraphExec graph, uint32_t* id) {
  *id = stand_in::idOf(graph);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t* /*size*/, void* value) {
  const std::lock_guard lock(activity().mutex);
  // This is CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_DEVICE_GRAPHS, which had no effect in 12.8.
  if (attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER + 1 && isVersion13())
    activity().bodyCapacity = *static_cast<size_t*>(value);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext /*context*/, uint32_t* device) {
  *device = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream stream, uint8_t /*perThread*/, uint32_t* id) {
  *id = stand_in::streamOf(stream)->id;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc now) {
  const uint64_t beforeNs = stand_in::nowNs();
  const uint64_t theirNs = now();
  usesSubscribersClock = theirNs >= beforeNs && theirNs <= stand_in::nowNs();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  const std::lock_guard lock(activity().mutex);
  activity().request = request;
  activity().complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (const uint32_t failure = setting("ENABLE")) return static_cast<CUptiResult>(failure);
  kinds.at(kind) = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  kinds.at(kind) = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  Activity& state = activity();
  std::unique_lock lock(state.mutex);
  const auto isRunning = [now = stand_in::nowNs()](const Work& work) { return work.endNs > now; };
  std::vector<Work>& bodyWork = state.bodyWork;
  const auto done = std::partition(bodyWork.begin(), bodyWork.end(), isRunning);
  for (auto work = done; work != bodyWork.end(); ++work) append(*work, {});
  bodyWork.erase(done, bodyWork.end());

  std::list<Buffer> finished;
  std::set<std::thread::id> heldUp;
  const uint64_t nowNs = stand_in::nowNs();
  for (auto next = state.buffers.begin(); next != state.buffers.end();) {
    const auto buffer = next++;
    for (; buffer->finished < buffer->work.size() && heldUp.count(buffer->thread) == 0; buffer->finished++) {
      Work& work = buffer->work[buffer->finished];
      if (work.endNs > nowNs && flags != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) break;
      if (work.endNs > nowNs) work.endNs = 0;
      write(buffer->bytes + buffer->finishedBytes, work, true);
      buffer->finishedBytes += sizeOf(work.kind);
    }
    buffer->takesMore = !isVersion13();
    if (buffer->finished < buffer->work.size()) {
      heldUp.insert(buffer->thread);
    } else {
      finished.splice(finished.end(), state.buffers, buffer);
    }
  }
  const CUpti_BuffersCallbackCompleteFunc complete = state.complete;
  // A flush returns only when the buffers that were ready have been delivered, by any thread.
  const std::lock_guard delivering(state.deliveryMutex);
  lock.unlock();
  for (Buffer& buffer : finished) complete(nullptr, 0, buffer.bytes, buffer.size, buffer.used);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t used, CUpti_Activity** record) {
  uint8_t* const next =
      *record == nullptr ? buffer : reinterpret_cast<uint8_t*>(*record) + sizeOf((*record)->kind);
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  if ((*reinterpret_cast<uint32_t*>(next) & kIncomplete) != 0) return CUPTI_ERROR_INVALID_KIND;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/, size_t* count) {
  const std::lock_guard lock(activity().mutex);
  *count = std::exchange(activity().dropped, 0);
  return CUPTI_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Does what a second profiler does that never subscribes, and whose calls the tracer cannot redirect: it has
// the buffers sent to itself.
extern "C" void standInTakeOver() {
  cuptiActivityRegisterCallbacks(
      [](uint8_t** buffer, size_t* size, size_t* /*maxRecords*/) {
        alignas(8) static std::array<uint8_t, 1 << 16> shared;
        *buffer = shared.data();
        *size = shared.size();
      },
      [](CUcontext, uint32_t, uint8_t*, size_t, size_t) {});
}

// How many callbacks and kinds of record are on. Each costs the program something.
extern "C" int standInCountEnabled() {
  auto count = std::count(kinds.begin(), kinds.end(), true);
  for (const auto& domain : callbacks) count += std::count(domain.begin(), domain.end(), true);
  return static_cast<int>(count);
}
