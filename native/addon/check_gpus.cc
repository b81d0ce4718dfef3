#include "addon/addon.h"
#include "doctor/cuda_check.h"
#include "doctor/gpu_check.h"

namespace gpu_tracer::addon {
namespace {

template <typename Item, typename Convert>
Napi::Array toArray(Napi::Env env, const std::vector<Item>& items, Convert convert) {
  Napi::Array array = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); i++) array[i] = convert(env, items[i]);
  return array;
}

Napi::Value fromText(Napi::Env env, const std::string& text) { return Napi::String::New(env, text); }

Napi::Value fromFamily(Napi::Env env, const VkQueueFamilyProperties& family) {
  Napi::Object result = Napi::Object::New(env);
  result["flags"] = family.queueFlags;
  result["count"] = family.queueCount;
  result["validBits"] = family.timestampValidBits;
  return result;
}

Napi::Value fromGpu(Napi::Env env, const doctor::Gpu& gpu) {
  Napi::Object result = Napi::Object::New(env);
  result["name"] = std::string(gpu.properties.deviceName);
  result["driver"] = gpu.driver;
  result["type"] = static_cast<uint32_t>(gpu.properties.deviceType);
  result["apiVersion"] = gpu.properties.apiVersion;
  result["periodNs"] = gpu.properties.limits.timestampPeriod;
  result["families"] = toArray(env, gpu.families, fromFamily);
  result["extensions"] = toArray(env, gpu.extensions, fromText);
  return result;
}

Napi::Value fromTrial(Napi::Env env, const doctor::Trial& trial) {
  Napi::Object result = Napi::Object::New(env);
  result["family"] = trial.family;
  result["beforeNs"] = Napi::BigInt::New(env, trial.beforeNs);
  result["afterNs"] = Napi::BigInt::New(env, trial.afterNs);
  return result;
}

}  // namespace

Napi::Value checkGpus(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  Napi::Object result = Napi::Object::New(env);
  try {
    const doctor::GpuCheck check;
    result["loaderVersion"] = check.loaderVersion();
    result["gpus"] = toArray(env, check.gpus(), fromGpu);
    if (!info[0].IsNumber()) return result;
    const doctor::Gpu& gpu = check.gpus().at(info[0].As<Napi::Number>().Uint32Value());
    result["trials"] = toArray(env, check.exercise(gpu), fromTrial);
  } catch (const std::exception& failure) {
    result["failure"] = failure.what();
  }
  return result;
}

Napi::Value checkCuda(const Napi::CallbackInfo& info) {
  Napi::Object result = Napi::Object::New(info.Env());
  try {
    result["hasDriver"] = doctor::exerciseCuda();
  } catch (const std::exception& failure) {
    result["failure"] = failure.what();
  }
  return result;
}

}  // namespace gpu_tracer::addon
