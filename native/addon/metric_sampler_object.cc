#include <algorithm>
#include <string>

#include "addon/addon.h"
#include "cuda/metrics_api.h"
#include "platform/platform.h"

namespace gpu_tracer::addon {
namespace {

// The sampler of the core library at a path, which must be that of this installation, on Linux.
class MetricSamplerObject : public Napi::ObjectWrap<MetricSamplerObject> {
 public:
  explicit MetricSamplerObject(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    std::string failure;
    void* const core = platform::loadLibrary(info[0].As<Napi::String>().Utf8Value().c_str(), failure);
    sampler_ =
        reinterpret_cast<api::NewMetricSampler>(platform::findSymbol(core, api::kNewMetricSamplerSymbol))();
  }

  Napi::Value open(const Napi::CallbackInfo& info) {
    api::SampledGpu gpu{};
    Napi::Object result = Napi::Object::New(info.Env());
    result["failure"] = sampler_->open(info[0].As<Napi::Number>(), gpu);
    result["count"] = gpu.count;
    result["name"] = gpu.name;
    result["uuid"] = gpu.uuid;
    result["peakBytes"] = gpu.peakBytes;
    return result;
  }

  Napi::Value add(const Napi::CallbackInfo& info) {
    return Napi::Boolean::New(info.Env(), sampler_->add(info[0].As<Napi::String>().Utf8Value().c_str()));
  }

  Napi::Value start(const Napi::CallbackInfo& info) {
    return Napi::String::New(info.Env(), sampler_->start(info[0].As<Napi::Number>().Uint32Value()));
  }

  Napi::Value read(const Napi::CallbackInfo& info) {
    const double* numbers = nullptr;
    size_t count = 0;
    if (const char* failure = sampler_->read(numbers, count); *failure != '\0')
      return Napi::String::New(info.Env(), failure);
    Napi::Float64Array copy = Napi::Float64Array::New(info.Env(), count);
    std::copy_n(numbers, count, copy.Data());
    return copy;
  }

 private:
  api::MetricSampler* sampler_;
};

}  // namespace

Napi::Function defineMetricSampler(Napi::Env env) {
  return MetricSamplerObject::DefineClass(
      env, "MetricSampler",
      {MetricSamplerObject::InstanceMethod<&MetricSamplerObject::open>("open"),
       MetricSamplerObject::InstanceMethod<&MetricSamplerObject::add>("add"),
       MetricSamplerObject::InstanceMethod<&MetricSamplerObject::start>("start"),
       MetricSamplerObject::InstanceMethod<&MetricSamplerObject::read>("read")});
}

}  // namespace gpu_tracer::addon
