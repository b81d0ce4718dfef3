// The object `modelRuns` of the addon: api::ModelRuns, and the api::AddonCallers that make a profile safe.

#include <string>

#include "addon/addon.h"

namespace gpu_tracer::addon {
namespace {

using Call = const Napi::CallbackInfo&;

api::ModelRuns& runsOf(Call info) { return factoryOf(info.Env()).modelRuns(); }
api::AddonCallers& callersOf(Call info) { return factoryOf(info.Env()).addonCallers(); }
uint32_t numberAt(Call info, size_t index) { return info[index].As<Napi::Number>().Uint32Value(); }
std::string textAt(Call info, size_t index) { return info[index].As<Napi::String>().Utf8Value(); }

Napi::Value addModel(Call info) { return Napi::Number::New(info.Env(), runsOf(info).addModel()); }
void removeModel(Call info) { runsOf(info).removeModel(numberAt(info, 0)); }
void beginRun(Call info) { runsOf(info).beginRun(numberAt(info, 0)); }
void endRun(Call info) { runsOf(info).endRun(); }
void endProfile(Call info) { runsOf(info).endProfile(numberAt(info, 0), textAt(info, 1).c_str()); }

Napi::Value kernelsOf(Call info) {
  const uint32_t model = numberAt(info, 0);
  const uint32_t run = numberAt(info, 1);
  factoryOf(info.Env()).collect();
  auto kernels = Napi::Uint32Array::New(info.Env(), runsOf(info).kernelsOf(model, run, nullptr, 0));
  runsOf(info).kernelsOf(model, run, kernels.Data(), kernels.ElementLength());
  return kernels;
}

void labelRun(Call info) {
  const auto labels = info[2].As<Napi::Uint32Array>();
  runsOf(info).labelRun(numberAt(info, 0), numberAt(info, 1), labels.Data(), labels.ElementLength(),
                        info[3].As<Napi::Boolean>());
}

Napi::Value watchCallers(Call info) {
  return Napi::Boolean::New(info.Env(),
                            callersOf(info).watch(textAt(info, 0).c_str(), info[1].As<Napi::Boolean>()));
}
Napi::Value beginAlone(Call info) { return Napi::Boolean::New(info.Env(), callersOf(info).beginAlone()); }
void endAlone(Call info) { callersOf(info).endAlone(); }

}  // namespace

Napi::Object defineModelRuns(Napi::Env env) {
  Napi::Object object = Napi::Object::New(env);
  object["addModel"] = Napi::Function::New<addModel>(env);
  object["removeModel"] = Napi::Function::New<removeModel>(env);
  object["beginRun"] = Napi::Function::New<beginRun>(env);
  object["endRun"] = Napi::Function::New<endRun>(env);
  object["kernelsOf"] = Napi::Function::New<kernelsOf>(env);
  object["labelRun"] = Napi::Function::New<labelRun>(env);
  object["endProfile"] = Napi::Function::New<endProfile>(env);
  object["watchCallers"] = Napi::Function::New<watchCallers>(env);
  object["beginAlone"] = Napi::Function::New<beginAlone>(env);
  object["endAlone"] = Napi::Function::New<endAlone>(env);
  return object;
}

}  // namespace gpu_tracer::addon
