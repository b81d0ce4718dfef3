#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "addon/addon.h"
#include "addon/waiter.h"
#include "vulkan/own_handles/options.h"

namespace gpu_tracer::addon {
namespace {

// The arguments and results of the calls that are made for each zone. JavaScript owns this memory and writes
// to it through typed arrays, which costs a third of passing values. Mirrored in lib/sources/native/slots.ts.
struct Slots {
  uint64_t commandBuffer;
  uint64_t queue;
  double zone;
  uint32_t name;
  uint32_t views;
  uint32_t status;
  uint32_t hasCommandBuffer;
  uint32_t hasQueue;
};

uint64_t handleOf(const Napi::Value& value) {
  bool lossless = true;
  return value.IsBigInt() ? value.As<Napi::BigInt>().Uint64Value(&lossless) : 0;
}

uint32_t uint32Of(const Napi::Value& value) { return value.As<Napi::Number>(); }
uint64_t uint64Of(const Napi::Value& value) {
  return static_cast<uint64_t>(value.As<Napi::Number>().Int64Value());
}
std::string textOf(const Napi::Value& value) { return value.As<Napi::String>(); }

// The option `vulkan`, as the own-handles source takes it. It owns what `handles` points to.
struct OwnHandlesArgument {
  explicit OwnHandlesArgument(const Napi::Object& given) {
    handles.instance = handleOf(given["instance"]);
    handles.physicalDevice = handleOf(given["physicalDevice"]);
    handles.device = handleOf(given["device"]);
    handles.getInstanceProcAddr = handleOf(given["getInstanceProcAddr"]);
    handles.hostQueryReset = given.Get("hostQueryReset").ToBoolean();
    handles.calibratedTimestamps = given.Get("calibratedTimestamps").ToBoolean();
    const auto list = given.Get("queues").As<Napi::Array>();
    names.resize(list.Length());
    for (uint32_t i = 0; i < names.size(); i++) {
      const auto queue = list.Get(i).As<Napi::Object>();
      names[i] = textOf(queue["name"]);
      queues.push_back({handleOf(queue["queue"]), uint32Of(queue["family"]), names[i].c_str()});
    }
    handles.queues = queues.data();
    handles.queueCount = queues.size();
  }

  api::OwnHandles handles{};
  std::vector<api::QueueHandle> queues;
  std::vector<std::string> names;
};

api::Session* openSession(const Napi::Object& given, api::Failure& failure) {
  const std::string output = textOf(given["output"]);
  const std::string paths = textOf(given["paths"]);
  const std::string source = textOf(given["source"]);
  api::SessionOptions options{};
  options.detail = uint32Of(given["detail"]);
  options.overheadPpm = uint32Of(given["overheadPpm"]);
  options.fullStartNs = uint64Of(given["fullStartNs"]);
  options.maxPendingZones = uint32Of(given["maxPendingZones"]);
  options.counters = uint32Of(given["counters"]);
  options.output = output.c_str();
  options.paths = paths.c_str();
  options.source = source.c_str();
  std::optional<OwnHandlesArgument> own;
  if (source == api::kOwnHandlesSource)
    options.sourceOptions = &own.emplace(given.Get("vulkan").As<Napi::Object>()).handles;
  return factoryOf(given.Env()).openSession(options, failure);
}

// One tracer's session. Owned by its JavaScript object.
class SessionObject : public Napi::ObjectWrap<SessionObject> {
 public:
  explicit SessionObject(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    auto self = info.This().As<Napi::Object>();
    api::Failure failure{};
    session_.reset(openSession(info[0].As<Napi::Object>(), failure));
    self["status"] = static_cast<uint32_t>(failure.status);
    self["cause"] = failure.cause;
    if (!session_) return;
    self["id"] = session_->id();
    self["memory"] = info[1];
    slots_ = static_cast<Slots*>(info[1].As<Napi::ArrayBuffer>().Data());
    self["beginZone"] = bare<&SessionObject::beginZone>(info.Env());
    self["endZone"] = bare<&SessionObject::endZone>(info.Env());
    self["beginWindow"] = bound<&SessionObject::beginWindow>(info.Env());
    self["setSubmitter"] = bound<&SessionObject::setSubmitter>(info.Env());
    self["noteEncodedWork"] = bound<&SessionObject::noteEncodedWork>(info.Env());
  }

  Napi::Value internName(const Napi::CallbackInfo& info) {
    const std::string text = textOf(info[0]);
    return number(session_->internName(text.data(), text.size(), textOf(info[1]).c_str(), uint32Of(info[2]),
                                       textOf(info[3]).c_str()));
  }
  void setDetail(const Napi::CallbackInfo& info) { session_->setDetail(uint32Of(info[0])); }

  Napi::Value beginWindow(const Napi::CallbackInfo& info) {
    return number(session_->beginWindow(uint32Of(info[0]), uint64Of(info[1]), info[2].As<Napi::Boolean>()));
  }
  void setSubmitter(const Napi::CallbackInfo& info) { session_->setSubmitter(uint64Of(info[0])); }
  void noteEncodedWork(const Napi::CallbackInfo& info) { session_->noteEncodedWork(uint64Of(info[0])); }
  Napi::Value openZones(const Napi::CallbackInfo& info) {
    size_t count = 0;
    const api::OpenZone* zones = session_->openZones(count);
    auto pairs = Napi::Float64Array::New(info.Env(), 2 * count);
    for (size_t i = 0; i < count; i++) {
      pairs[2 * i] = static_cast<double>(zones[i].id);
      pairs[2 * i + 1] = zones[i].name;
    }
    return pairs;
  }

  Napi::Value beforeSubmit(const Napi::CallbackInfo& info) {
    return number(
        session_->beforeSubmit(slots_->queue, info[0].As<Napi::BigUint64Array>().Data(), uint32Of(info[1])));
  }
  void afterSubmit(const Napi::CallbackInfo& info) { session_->afterSubmit(info[0].As<Napi::Boolean>()); }
  void discard(const Napi::CallbackInfo& info) { session_->discard(handleOf(info[0])); }
  void frame(const Napi::CallbackInfo& /*info*/) { session_->frame(); }
  void warnInOutput(const Napi::CallbackInfo& info) { session_->warnInOutput(textOf(info[0]).c_str()); }

  Napi::Value nativeHandle(const Napi::CallbackInfo& info) {
    return Napi::External<void>::New(info.Env(), session_->nativeHandle());
  }

  void collect(const Napi::CallbackInfo& /*info*/) { session_->collect(); }
  Napi::Value pendingZones(const Napi::CallbackInfo& /*info*/) { return number(session_->pendingZones()); }
  Napi::Value submitted(const Napi::CallbackInfo& /*info*/) { return number(session_->submitted()); }
  Napi::Value waitSync(const Napi::CallbackInfo& info) {
    return number(session_->wait(uint64Of(info[0]), uint64Of(info[1]), std::atomic<bool>{false}));
  }
  Napi::Value wait(const Napi::CallbackInfo& info) {
    if (!waiter_) waiter_ = std::make_unique<Waiter>(info.Env(), *session_);
    return waiter_->wait(uint64Of(info[0]), uint64Of(info[1]));
  }
  void cancelWait(const Napi::CallbackInfo& /*info*/) {
    if (waiter_) waiter_->cancel();
  }

  void close(const Napi::CallbackInfo& /*info*/) {
    waiter_ = nullptr;
    session_->close(true);
    session_ = nullptr;
  }

  // Every method is called through this. The program's code can run, and close the tracer, in the middle of
  // any of the tracer's methods: in a getter, for instance.
  template <auto Method>
  Napi::Value ifOpen(const Napi::CallbackInfo& info) {
    if (!session_) {
      napi_throw_error(info.Env(), "ERR_CLOSED",
                       "This tracer is closed. Make another with createGpuTracer().");
    } else if constexpr (std::is_void_v<decltype((this->*Method)(info))>) {
      (this->*Method)(info);
    } else {
      return (this->*Method)(info);
    }
    return {};
  }

 private:
  struct Release {
    void operator()(api::Session* session) const { session->release(); }
  };

  // Wraps a method as a function that takes its arguments from the slots and leaves its result there. That is
  // the cheapest call that Node-API can make.
  template <api::Status (SessionObject::*Method)()>
  Napi::Value bare(napi_env env) {
    const napi_callback call = [](napi_env callEnv, napi_callback_info info) -> napi_value {
      void* self = nullptr;
      napi_get_cb_info(callEnv, info, nullptr, nullptr, nullptr, &self);
      SessionObject& object = *static_cast<SessionObject*>(self);
      object.slots_->status =
          static_cast<uint32_t>(object.session_ ? (object.*Method)() : api::Status::kClosed);
      return nullptr;
    };
    napi_value function = nullptr;
    napi_create_function(env, nullptr, 0, call, this, &function);
    return {env, function};
  }

  // Wraps a method as a function that knows this object. That saves looking it up, which takes most of the
  // time of a short method.
  template <auto Method>
  Napi::Value bound(Napi::Env env) {
    return Napi::Function::New<callOnData<Method>>(env, nullptr, this);
  }
  template <auto Method>
  static Napi::Value callOnData(const Napi::CallbackInfo& info) {
    return static_cast<SessionObject*>(info.Data())->ifOpen<Method>(info);
  }

  api::Status beginZone() {
    uint64_t zone = 0;
    const api::Status status = session_->beginZone(slots_->commandBuffer, slots_->name, slots_->views,
                                                   slots_->queue * slots_->hasQueue, zone);
    slots_->zone = static_cast<double>(zone);
    return status;
  }
  api::Status endZone() {
    const uint64_t commandBuffer = slots_->commandBuffer * slots_->hasCommandBuffer;
    return session_->endZone(static_cast<uint64_t>(slots_->zone), commandBuffer);
  }

  template <typename T>
  Napi::Value number(T value) {
    return Napi::Number::New(Env(), static_cast<double>(static_cast<uint64_t>(value)));
  }

  Slots* slots_ = nullptr;
  std::unique_ptr<api::Session, Release> session_;
  std::unique_ptr<Waiter> waiter_;
};

}  // namespace

Napi::Function defineSession(Napi::Env env) {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a member.
#define GPU_TRACER_METHOD(name) \
  SessionObject::InstanceMethod<&SessionObject::ifOpen<&SessionObject::name>>(#name)
  // NOLINTEND(bugprone-macro-parentheses)
  return SessionObject::DefineClass(
      env, "Session",
      {GPU_TRACER_METHOD(internName), GPU_TRACER_METHOD(setDetail), GPU_TRACER_METHOD(openZones),
       GPU_TRACER_METHOD(beforeSubmit), GPU_TRACER_METHOD(afterSubmit), GPU_TRACER_METHOD(discard),
       GPU_TRACER_METHOD(frame), GPU_TRACER_METHOD(nativeHandle), GPU_TRACER_METHOD(collect),
       GPU_TRACER_METHOD(pendingZones), GPU_TRACER_METHOD(submitted), GPU_TRACER_METHOD(waitSync),
       GPU_TRACER_METHOD(wait), GPU_TRACER_METHOD(cancelWait), GPU_TRACER_METHOD(warnInOutput),
       GPU_TRACER_METHOD(close)});
#undef GPU_TRACER_METHOD
}

}  // namespace gpu_tracer::addon
