// A stand-in for CUPTI, on top of the stand-in driver. It writes NVIDIA's own record structures, into a
// buffer for each thread. Like the real one, it gives buffers back in order, each only when all its work has
// finished. These variables make it fail:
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
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "records.h"
#include "tool.h"

namespace {

using stand_in::Work;

uint32_t setting(const char* name, uint32_t usual = 0) {
  const char* const value = std::getenv((std::string("CUPTI_STAND_IN_") + name).c_str());
  return value != nullptr ? static_cast<uint32_t>(std::stoul(value)) : usual;
}

struct Buffer {
  std::thread::id thread;
  uint8_t* bytes = nullptr;
  size_t size = 0;
  size_t maxRecords = 0;
  size_t used = 0;
  std::vector<Work> work{};
};

// It is never destroyed, because the subscriber flushes at exit.
struct Activity {
  std::mutex mutex;
  std::list<Buffer> buffers;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  uint32_t records = 0;
  size_t dropped = 0;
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
  std::memset(at, 0, sizeof(Record));
  auto& record = *reinterpret_cast<Record*>(at);
  record.kind = work.kind;
  record.streamId = work.stream;
  record.correlationId = work.correlation;
  if (work.endNs == 0) return record;
  // By default, CUPTI's times count from 1970.
  const uint64_t offsetNs = usesSubscribersClock ? 0 : uint64_t{1} << 60;
  record.start = work.startNs + offsetNs;
  record.end = work.endNs + offsetNs;
  return record;
}

void write(uint8_t* at, const Work& work) {
  if (work.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    startRecord<NewestFill>(at, work).bytes = work.bytes;
  } else if (work.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    auto& copy = startRecord<NewestCopy>(at, work);
    const bool isUpload = work.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    copy.copyKind = work.copyKind;
    copy.srcKind = isUpload ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    copy.dstKind = isUpload ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    copy.bytes = work.bytes;
  } else {
    auto& kernel = startRecord<NewestKernel>(at, work);
    kernel.name = work.name;
    kernel.registersPerThread = 16;
    kernel.gridX = static_cast<int32_t>(work.launch.gridDimX);
    kernel.gridY = static_cast<int32_t>(work.launch.gridDimY);
    kernel.gridZ = static_cast<int32_t>(work.launch.gridDimZ);
    kernel.blockX = static_cast<int32_t>(work.launch.blockDimX);
    kernel.blockY = static_cast<int32_t>(work.launch.blockDimY);
    kernel.blockZ = static_cast<int32_t>(work.launch.blockDimZ);
    kernel.dynamicSharedMemory = static_cast<int32_t>(work.launch.sharedMemBytes);
  }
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

  const std::thread::id thread = std::this_thread::get_id();
  const auto own = std::find_if(state.buffers.rbegin(), state.buffers.rend(),
                                [thread](const Buffer& buffer) { return buffer.thread == thread; });
  Buffer* buffer = own != state.buffers.rend() ? &*own : nullptr;
  if (buffer == nullptr || buffer->used + sizeOf(work.kind) > buffer->size ||
      buffer->work.size() == buffer->maxRecords) {
    if (buffer != nullptr) buffer->thread = {};
    buffer = &state.buffers.emplace_back(Buffer{thread});
    state.request(&buffer->bytes, &buffer->size, &buffer->maxRecords);
  }
  buffer->used += sizeOf(work.kind);
  buffer->work.push_back(work);
}

void onCallback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (const CUpti_CallbackFunc callback = subscriber; callback != nullptr && callbacks[domain][id])
    callback(subscriberData, domain, id, data);
}

constexpr stand_in::Tool kTool{onCallback, onWork};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUptiResult cuptiGetVersion(uint32_t* version) {
  *version = setting("VERSION", CUPTI_API_VERSION);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  *text = result == CUPTI_ERROR_NOT_SUPPORTED ? "CUPTI_ERROR_NOT_SUPPORTED" : "CUPTI_ERROR_UNKNOWN";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* data) {
  if (const uint32_t failure = setting("SUBSCRIBE")) return static_cast<CUptiResult>(failure);
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&subscriber);
  subscriberData = data;
  subscriber = callback;
  stand_in::attach(&kTool);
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
        STAND_IN_CALL(cuMemcpyDtoH_v2), STAND_IN_CALL(cuMemsetD8Async)}) {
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
  std::list<Buffer> finished;
  const auto mustStay = [&](const Buffer& buffer) {
    return flags != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED &&
           std::any_of(buffer.work.begin(), buffer.work.end(), isRunning);
  };
  std::list<Buffer>& all = state.buffers;
  finished.splice(finished.end(), all, all.begin(), std::find_if(all.begin(), all.end(), mustStay));
  const CUpti_BuffersCallbackCompleteFunc complete = state.complete;
  lock.unlock();
  for (Buffer& buffer : finished) {
    uint8_t* at = buffer.bytes;
    for (Work& work : buffer.work) {
      if (isRunning(work)) work.endNs = 0;
      write(at, work);
      at += sizeOf(work.kind);
    }
    complete(nullptr, 0, buffer.bytes, buffer.size, buffer.used);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t used, CUpti_Activity** record) {
  uint8_t* const next =
      *record == nullptr ? buffer : reinterpret_cast<uint8_t*>(*record) + sizeOf((*record)->kind);
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/, size_t* count) {
  const std::lock_guard lock(activity().mutex);
  *count = std::exchange(activity().dropped, 0);
  return CUPTI_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Does what a second profiler does that never subscribes: it has the buffers sent to itself.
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
