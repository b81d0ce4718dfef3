// A profiler inside the program, which calls CUPTI as torch.profiler does. Its clock has three ticks in a
// nanosecond.

#include <string>
#include <utility>

#include "records.h"
#include "tool.h"

namespace {

uint64_t ticks() { return 3 * stand_in::nowNs() + 12345; }

// A line for each launch that it has been told of, and for each record.
std::string calls;
std::string recorded;
bool hasBuffer = false;
uint64_t startTicks = 0;

void onCallback(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* data) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite == CUPTI_API_ENTER) *call.correlationData = 7;
  if (call.callbackSite == CUPTI_API_EXIT && *call.correlationData == 7) calls += "call\n";
}

void lend(uint8_t** buffer, size_t* size, size_t* maxRecords) {
  *size = 2 * sizeof(NewestKernel);
  *buffer = new uint8_t[*size];
  *maxRecords = 0;
  hasBuffer = true;
}

void takeBack(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*size*/, size_t used) {
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    const auto& kernel = *reinterpret_cast<NewestKernel*>(record);
    const bool isRight = record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
                         kernel.start >= startTicks && kernel.end <= ticks();
    recorded +=
        isRight ? std::to_string((kernel.end - kernel.start + 150'000) / 300'000) + "00 us\n" : "wrong\n";
  }
  delete[] buffer;
}

CUpti_SubscriberHandle subscriber = nullptr;

}  // namespace

extern "C" {

int start() {
  const int result = subscriber == nullptr ? cuptiSubscribe(&subscriber, onCallback, nullptr) : CUPTI_SUCCESS;
  if (result != CUPTI_SUCCESS) return result;
  startTicks = ticks();
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
  cuptiActivityRegisterTimestampCallback(ticks);
  cuptiActivityRegisterCallbacks(lend, takeBack);
  return cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

const char* stop() {
  cuptiEnableDomain(0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (hasBuffer) cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  static std::string all;
  all = std::exchange(calls, {}) + std::exchange(recorded, {});
  return all.c_str();
}

int finalize() {
  subscriber = nullptr;
  return cuptiFinalize();
}
}
