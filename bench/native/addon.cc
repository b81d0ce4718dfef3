// Gives the benchmarks a Gpu, and one command buffer to record.

#include <napi.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "gpu.h"

namespace bench {
namespace {

constexpr size_t kCommandBuffers = 8;

Work workOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  const auto count = [&](const char* key) {
    return given.Has(key) ? given.Get(key).ToNumber().Uint32Value() : 1;
  };
  return {count("dispatches"), count("groups"), count("rounds"), given.Get("barriers").ToBoolean(),
          given.Get("timestamps").ToBoolean()};
}

class GpuObject : public Napi::ObjectWrap<GpuObject> {
 public:
  explicit GpuObject(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    for (size_t i = 0; i < kCommandBuffers; i++) buffers_.push_back(gpu_.newCommandBuffer());
    auto self = info.This().As<Napi::Object>();
    const auto handle = [&](const void* address) {
      return Napi::BigInt::New(info.Env(), static_cast<uint64_t>(reinterpret_cast<uintptr_t>(address)));
    };
    self["name"] = gpu_.name;
    self["memoryBytes"] = static_cast<double>(gpu_.memoryBytes);
    self["isCpu"] = gpu_.isCpu;
    self["calibrated"] = gpu_.calibrated;
    self["instance"] = handle(gpu_.instance);
    self["physicalDevice"] = handle(gpu_.physical);
    self["device"] = handle(gpu_.device);
    self["queue"] = handle(gpu_.queue);
    self["commandBuffer"] = handle(buffers_[0]);
  }

  void begin(const Napi::CallbackInfo& /*info*/) { gpu_.begin(buffers_[0]); }
  void record(const Napi::CallbackInfo& info) { gpu_.record(buffers_[0], workOf(info[0])); }
  void end(const Napi::CallbackInfo& /*info*/) { gpu_.end(buffers_[0]); }
  void submit(const Napi::CallbackInfo& /*info*/) { gpu_.submit(buffers_[0]); }
  void wait(const Napi::CallbackInfo& /*info*/) { gpu_.wait(); }
  void submitAndWaitForFence(const Napi::CallbackInfo& /*info*/) { gpu_.submitAndWaitForFence(buffers_[0]); }

  Napi::Value bareZonesNs(const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), gpu_.bareZonesNs(buffers_[1], info[0].ToNumber()));
  }
  Napi::Value bareTimedDispatchesNs(const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), gpu_.bareTimedDispatchesNs(buffers_[2], info[0].ToNumber()));
  }
  Napi::Value periodNs(const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), gpu_.periodNs(workOf(info[0])));
  }

  // The mean time that each of this many threads takes to record the work, all at once.
  Napi::Value recordOnThreadsNs(const Napi::CallbackInfo& info) {
    const size_t count = std::min<size_t>(info[0].ToNumber().Uint32Value(), kCommandBuffers);
    const Work work = workOf(info[1]);
    constexpr int kRepeats = 8;
    std::vector<double> times(count);
    std::atomic<size_t> ready{0};
    const auto body = [&](size_t index) {
      const auto once = [&] {
        gpu_.begin(buffers_[index]);
        gpu_.record(buffers_[index], work);
        gpu_.end(buffers_[index]);
      };
      once();
      for (ready++; ready < count;) std::this_thread::yield();
      for (int i = 0; i < kRepeats; i++) times[index] += elapsedNs(once) / kRepeats;
    };
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (size_t i = 0; i < count; i++) threads.emplace_back(body, i);
    for (std::thread& thread : threads) thread.join();
    return Napi::Number::New(info.Env(),
                             std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(count));
  }

 private:
  Gpu gpu_;
  std::vector<VkCommandBuffer> buffers_;
};

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
#define BENCH_METHOD(name) GpuObject::InstanceMethod<&GpuObject::name>(#name)
  exports["Gpu"] = GpuObject::DefineClass(
      env, "Gpu",
      {BENCH_METHOD(begin), BENCH_METHOD(record), BENCH_METHOD(end), BENCH_METHOD(submit), BENCH_METHOD(wait),
       BENCH_METHOD(submitAndWaitForFence), BENCH_METHOD(bareZonesNs), BENCH_METHOD(bareTimedDispatchesNs),
       BENCH_METHOD(periodNs), BENCH_METHOD(recordOnThreadsNs)});
#undef BENCH_METHOD
  return exports;
}

}  // namespace

NODE_API_MODULE(bench, initialize)

}  // namespace bench
