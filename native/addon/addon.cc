#include "addon/addon.h"

#include <string>
#include <vector>

#include "platform/platform.h"

namespace gpu_tracer::addon {
namespace {

struct State {
  api::SessionFactory* core = nullptr;
};

std::string text(const Napi::Value& value) { return value.As<Napi::String>().Utf8Value(); }

// Loads the core library from a path. Returns why that failed, or an empty string.
Napi::Value loadCore(const Napi::CallbackInfo& info) {
  std::string failure;
  void* library = platform::loadLibrary(text(info[0]).c_str(), failure);
  if (library != nullptr) {
    const auto getCore = reinterpret_cast<api::GetCore>(platform::findSymbol(library, api::kGetCoreSymbol));
    api::SessionFactory* core = getCore != nullptr ? getCore(api::kAbi) : nullptr;
    if (core == nullptr) failure = "it is from another version of gpu-tracer";
    info.Env().GetInstanceData<State>()->core = core;
  }
  return Napi::String::New(info.Env(), failure);
}

// Returns why the system's Vulkan loader cannot be loaded, or an empty string.
Napi::Value probeLoader(const Napi::CallbackInfo& info) {
  std::string failure;
  platform::loadLibrary(platform::loaderName(), failure);
  return Napi::String::New(info.Env(), failure);
}

Napi::Value activityOf(const Napi::CallbackInfo& info) {
  const api::SourceActivity activity = factoryOf(info.Env()).activityOf(text(info[0]).c_str());
  Napi::Object result = Napi::Object::New(info.Env());
  result["instances"] = activity.instances;
  result["devices"] = activity.devices;
  result["late"] = activity.late;
  return result;
}

Napi::Value finestDetail(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), factoryOf(info.Env()).finestDetail());
}

void noteUntracedDevice(const Napi::CallbackInfo& info) { factoryOf(info.Env()).noteUntracedDevice(); }

void skipNewDevices(const Napi::CallbackInfo& info) {
  factoryOf(info.Env()).skipNewDevices(info[0].As<Napi::Boolean>());
}

void warnOnce(const Napi::CallbackInfo& info) { factoryOf(info.Env()).warnOnce(text(info[0]).c_str()); }

Napi::Value internLabel(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), factoryOf(info.Env()).internLabel(text(info[0]).c_str()));
}

Napi::Value addStackFrame(const Napi::CallbackInfo& info) {
  const auto number = [&info](size_t index) { return info[index].As<Napi::Number>().Uint32Value(); };
  return Napi::Number::New(info.Env(), factoryOf(info.Env())
                                           .addStackFrame(number(0), text(info[1]).c_str(),
                                                          text(info[2]).c_str(), number(3), number(4)));
}

void addTracingTime(const Napi::CallbackInfo& info) {
  factoryOf(info.Env()).addTracingTime(static_cast<uint64_t>(info[0].As<Napi::Number>().Int64Value()));
}

Napi::Value internPipeline(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), factoryOf(info.Env())
                                           .internPipeline(text(info[0]).c_str(), text(info[1]).c_str(),
                                                           text(info[2]).c_str(), text(info[3]).c_str()));
}

Napi::Value hostNs(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), static_cast<double>(platform::hostNs()));
}

Napi::Value startHostSpan(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), static_cast<double>(factoryOf(info.Env()).startHostSpan()));
}

void addHostSpan(const Napi::CallbackInfo& info) {
  const auto uint32 = [&info](size_t index) { return info[index].As<Napi::Number>().Uint32Value(); };
  const auto uint64 = [&info](size_t index) {
    return static_cast<uint64_t>(info[index].As<Napi::Number>().Int64Value());
  };
  void* attributes = nullptr;
  size_t attributeBytes = 0;
  // This fails, and changes neither, if the argument is left out.
  napi_get_typedarray_info(info.Env(), info[10], nullptr, &attributeBytes, &attributes, nullptr, nullptr);
  factoryOf(info.Env())
      .addHostSpan({uint32(0), uint32(1), uint64(2), uint64(3), uint64(4), uint32(5), uint32(6),
                    info[7].As<Napi::Boolean>(), info[8].IsNumber() ? uint64(8) : 0,
                    static_cast<const char*>(attributes), attributeBytes});
}

void nameThisThread(const Napi::CallbackInfo& info) {
  factoryOf(info.Env()).nameThisThread(text(info[0]).c_str());
}

Napi::Value loaderIgnoresVariables(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), platform::loaderIgnoresVariables());
}

// Reads the process's real environment. In a Worker and under jest, process.env is only a copy.
Napi::Value getVariable(const Napi::CallbackInfo& info) {
  return Napi::String::New(info.Env(), platform::environmentVariable(text(info[0]).c_str()));
}

void setVariable(const Napi::CallbackInfo& info) {
  platform::setEnvironmentVariable(text(info[0]), text(info[1]));
}

void endBySignal(const Napi::CallbackInfo& info) { platform::endBySignal(info[0].As<Napi::Number>()); }

Napi::Value duplicateDescriptor(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), platform::duplicateDescriptor(info[0].As<Napi::Number>()));
}

void lockAgainstAppenders(const Napi::CallbackInfo& info) {
  platform::lockAgainstAppenders(info[0].As<Napi::Number>());
}

void setOpenFileLimit(const Napi::CallbackInfo& info) {
  platform::setOpenFileLimit(info[0].As<Napi::Number>().Uint32Value());
}

template <typename Convert>
auto listOf(const Napi::Value& value, Convert convert) {
  const auto array = value.As<Napi::Array>();
  std::vector<decltype(convert(value))> items(array.Length());
  for (uint32_t i = 0; i < items.size(); i++) items[i] = convert(array.Get(i));
  return items;
}

Napi::Value replaceProcess(const Napi::CallbackInfo& info) {
  const auto number = [](const Napi::Value& value) -> int { return value.As<Napi::Number>(); };
  return Napi::String::New(
      info.Env(), platform::replaceProcess(text(info[0]), listOf(info[1], text), listOf(info[2], text),
                                           listOf(info[3], number)));
}

// Returns the address that an External holds, or undefined for any other value.
Napi::Value addressOf(const Napi::CallbackInfo& info) {
  if (!info[0].IsExternal()) return info.Env().Undefined();
  const void* address = info[0].As<Napi::External<void>>().Data();
  return Napi::BigInt::New(info.Env(), static_cast<uint64_t>(reinterpret_cast<uintptr_t>(address)));
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new State);
  exports["loadCore"] = Napi::Function::New<loadCore>(env);
  exports["probeLoader"] = Napi::Function::New<probeLoader>(env);
  exports["activityOf"] = Napi::Function::New<activityOf>(env);
  exports["finestDetail"] = Napi::Function::New<finestDetail>(env);
  exports["noteUntracedDevice"] = Napi::Function::New<noteUntracedDevice>(env);
  exports["skipNewDevices"] = Napi::Function::New<skipNewDevices>(env);
  exports["warnOnce"] = Napi::Function::New<warnOnce>(env);
  exports["modelRuns"] = defineModelRuns(env);
  exports["internLabel"] = Napi::Function::New<internLabel>(env);
  exports["addStackFrame"] = Napi::Function::New<addStackFrame>(env);
  exports["internPipeline"] = Napi::Function::New<internPipeline>(env);
  exports["hostNs"] = Napi::Function::New<hostNs>(env);
  exports["startHostSpan"] = Napi::Function::New<startHostSpan>(env);
  exports["addHostSpan"] = Napi::Function::New<addHostSpan>(env);
  exports["nameThisThread"] = Napi::Function::New<nameThisThread>(env);
  exports["addTracingTime"] = Napi::Function::New<addTracingTime>(env);
  exports["loaderIgnoresVariables"] = Napi::Function::New<loaderIgnoresVariables>(env);
  exports["getVariable"] = Napi::Function::New<getVariable>(env);
  exports["setVariable"] = Napi::Function::New<setVariable>(env);
  exports["addressOf"] = Napi::Function::New<addressOf>(env);
  exports["endBySignal"] = Napi::Function::New<endBySignal>(env);
  exports["duplicateDescriptor"] = Napi::Function::New<duplicateDescriptor>(env);
  exports["lockAgainstAppenders"] = Napi::Function::New<lockAgainstAppenders>(env);
  exports["setOpenFileLimit"] = Napi::Function::New<setOpenFileLimit>(env);
  exports["replaceProcess"] = Napi::Function::New<replaceProcess>(env);
  exports["checkCuda"] = Napi::Function::New<checkCuda>(env);
  exports["checkGpus"] = Napi::Function::New<checkGpus>(env);
  exports["startInterruptingTimer"] = Napi::Function::New<startInterruptingTimer>(env);
  exports["fireTimers"] = Napi::Function::New<fireTimers>(env);
  exports["Session"] = defineSession(env);
  exports["RecordReader"] = defineRecordReader(env);
  exports["MetricSampler"] = defineMetricSampler(env);
  return exports;
}

}  // namespace

api::SessionFactory& factoryOf(Napi::Env env) { return *env.GetInstanceData<State>()->core; }

NODE_API_MODULE(gpu_tracer, initialize)

}  // namespace gpu_tracer::addon
