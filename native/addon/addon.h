// The Node-API bindings. lib/sources/native/addon.ts declares them, and checks every argument before it gets
// here.

#pragma once

#include <napi.h>

#include "session/addon_api.h"

namespace gpu_tracer::addon {

// Returns the core library's factory. loadCore() must have succeeded on this thread.
api::SessionFactory& factoryOf(Napi::Env env);

Napi::Value checkGpus(const Napi::CallbackInfo& info);
Napi::Value checkCuda(const Napi::CallbackInfo& info);
void startInterruptingTimer(const Napi::CallbackInfo& info);
void fireTimers(const Napi::CallbackInfo& info);
Napi::Object defineModelRuns(Napi::Env env);
Napi::Function defineSession(Napi::Env env);
Napi::Function defineRecordReader(Napi::Env env);
Napi::Function defineMetricSampler(Napi::Env env);

}  // namespace gpu_tracer::addon
