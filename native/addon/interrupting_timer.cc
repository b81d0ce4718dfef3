// A timer that calls JavaScript also on a thread that never returns to its event loop. Node-API has no such
// thing, so it uses the interrupts of V8, as the inspector does. A Worker could send those through the
// inspector, but the program would see that Worker, and its own would get other ids.

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "addon/addon.h"
#include "platform/platform.h"

namespace gpu_tracer::addon {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

// The methods of v8::Isolate that are needed. Their signatures are the same in every version of Node, so one
// prebuild serves all. Each takes the isolate as its first argument.
struct V8 {
  template <typename Function>
  static Function find(const char* itaniumName, const char* microsoftName) {
    void* symbol = platform::findProgramSymbol(itaniumName);
    return reinterpret_cast<Function>(symbol != nullptr ? symbol
                                                        : platform::findProgramSymbol(microsoftName));
  }

  bool isComplete() const { return current && requestInterrupt && terminate; }

  void* (*current)() = find<decltype(current)>("_ZN2v87Isolate10GetCurrentEv",
                                               "?GetCurrent@Isolate@v8@@SAPEAV12@XZ");
  void (*requestInterrupt)(void*, void (*)(void*, void*), void*) =
      find<decltype(requestInterrupt)>("_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_",
                                       "?RequestInterrupt@Isolate@v8@@QEAAXP6AXPEAV12@PEAX@Z1@Z");
  void (*terminate)(void*) = find<decltype(terminate)>("_ZN2v87Isolate18TerminateExecutionEv",
                                                       "?TerminateExecution@Isolate@v8@@QEAAXXZ");
};

const V8& v8() {
  static const V8 methods;
  return methods;
}

// The timer of one JavaScript thread.
struct Timer {
  napi_env env = nullptr;
  void* isolate = nullptr;
  napi_ref callback = nullptr;
  // Wakes the thread if it is idle, when V8 would not see an interrupt.
  napi_threadsafe_function wake = nullptr;
  std::thread thread;
  // The rest is guarded by the mutex of Timers.
  Clock::time_point due;
  // The thread has been asked to call the callback, and has not finished.
  bool isRequested = false;
  bool isRunning = false;
  // Another thread waits in fireTimers().
  bool isAwaited = false;
  bool hasEnded = false;
};

// It is never destroyed, because threads may still run while the process exits. Nor is a Timer, because an
// interrupt cannot be taken back.
struct Timers {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<uint32_t, Timer> byThread;
};

Timers& timers() {
  static auto* const all = new Timers;
  return *all;
}

// Returns what the callback did: the milliseconds until its next call, or 0 for "not now".
uint32_t call(const Timer& timer, bool isAwaited, bool isInterrupt) {
  // These calls fail in a Worker that is being terminated, where node-addon-api's wrappers would abort.
  napi_handle_scope scope = nullptr;
  if (napi_open_handle_scope(timer.env, &scope) != napi_ok) return 0;
  napi_value callback = nullptr;
  napi_value argument = nullptr;
  napi_value result = nullptr;
  uint32_t nextMs = 0;
  napi_get_reference_value(timer.env, timer.callback, &callback);
  napi_get_boolean(timer.env, isAwaited, &argument);
  if (napi_call_function(timer.env, callback, callback, 1, &argument, &result) == napi_ok) {
    napi_get_value_uint32(timer.env, result, &nextMs);
  } else {
    napi_valuetype thrown = napi_undefined;
    napi_get_and_clear_last_exception(timer.env, &result);
    napi_typeof(timer.env, result, &thrown);
    // An error is a stack that overflowed. Null is a termination, such as that by vm's timeout, which was
    // meant for the code that is interrupted.
    if (isInterrupt && thrown == napi_null) v8().terminate(timer.isolate);
  }
  napi_close_handle_scope(timer.env, scope);
  return nextMs;
}

// On the timer's JavaScript thread, from an interrupt and from the event loop. The first of the two serves.
void serve(Timer& timer, bool isInterrupt) {
  std::unique_lock lock(timers().mutex);
  if (!timer.isRequested || timer.isRunning || timer.hasEnded) return;
  timer.isRunning = true;
  const bool wasAwaited = timer.isAwaited;
  lock.unlock();
  const uint32_t nextMs = call(timer, wasAwaited, isInterrupt);
  lock.lock();
  timer.isRequested = timer.isRunning = false;
  if (wasAwaited && nextMs > 0) timer.isAwaited = false;
  timer.due = Clock::now() + Milliseconds(nextMs == 0 || timer.isAwaited ? 1 : nextMs);
  timers().changed.notify_all();
}

void requestWhenDue(Timer& timer) {
  std::unique_lock lock(timers().mutex);
  while (!timer.hasEnded) {
    if (timer.isRequested) {
      timers().changed.wait(lock);
    } else if (Clock::now() < timer.due) {
      timers().changed.wait_until(lock, Clock::time_point(timer.due));
    } else {
      timer.isRequested = true;
      // V8 and Node hold locks of their own while they call serve().
      lock.unlock();
      if (timer.isolate != nullptr) {
        v8().requestInterrupt(
            timer.isolate, [](void* /*isolate*/, void* data) { serve(*static_cast<Timer*>(data), true); },
            &timer);
      }
      napi_call_threadsafe_function(timer.wake, nullptr, napi_tsfn_nonblocking);
      lock.lock();
    }
  }
}

void endTimer(void* data) {
  Timer& timer = *static_cast<Timer*>(data);
  {
    const std::lock_guard lock(timers().mutex);
    timer.hasEnded = true;
  }
  timers().changed.notify_all();
  if (timer.thread.joinable()) timer.thread.join();
  napi_release_threadsafe_function(timer.wake, napi_tsfn_release);
  napi_delete_reference(timer.env, timer.callback);
}

}  // namespace

// Takes Node's id of this thread, the milliseconds until the first call, and the callback.
void startInterruptingTimer(const Napi::CallbackInfo& info) {
  const std::lock_guard lock(timers().mutex);
  const auto [entry, isNew] = timers().byThread.try_emplace(info[0].As<Napi::Number>().Uint32Value());
  if (!isNew) return;
  Timer& timer = entry->second;
  timer.env = info.Env();
  timer.isolate = v8().isComplete() ? v8().current() : nullptr;
  timer.due = Clock::now() + Milliseconds(info[1].As<Napi::Number>().Uint32Value());
  napi_value name = nullptr;
  napi_create_string_utf8(timer.env, "gpu-tracer samples", NAPI_AUTO_LENGTH, &name);
  const auto onWake = [](napi_env env, napi_value /*function*/, void* context, void* /*data*/) {
    if (env != nullptr) serve(*static_cast<Timer*>(context), false);
  };
  timer.hasEnded = napi_create_reference(timer.env, info[2], 1, &timer.callback) != napi_ok ||
                   napi_create_threadsafe_function(timer.env, nullptr, nullptr, name, 1, 1, nullptr, nullptr,
                                                   &timer, onWake, &timer.wake) != napi_ok;
  if (timer.hasEnded) return;
  napi_unref_threadsafe_function(timer.env, timer.wake);
  // Cleanup hooks run in reverse order, so this one ends the thread before Node destroys `wake`.
  napi_add_env_cleanup_hook(timer.env, endTimer, &timer);
  timer.thread = platform::startThread("gpu-tracer timer", [&timer] { requestWhenDue(timer); });
}

// Takes the ids of other threads, and a timeout in milliseconds. It has their timers fire now, and waits.
void fireTimers(const Napi::CallbackInfo& info) {
  const auto list = info[0].As<Napi::Uint32Array>();
  const auto deadline = Clock::now() + Milliseconds(info[1].As<Napi::Number>().Uint32Value());
  std::unique_lock lock(timers().mutex);
  std::vector<const Timer*> awaited;
  for (size_t i = 0; i < list.ElementLength(); ++i) {
    const auto found = timers().byThread.find(list[i]);
    if (found == timers().byThread.end()) continue;
    found->second.isAwaited = true;
    found->second.due = Clock::now();
    awaited.push_back(&found->second);
  }
  timers().changed.notify_all();
  for (const Timer* timer : awaited)
    timers().changed.wait_until(lock, deadline, [timer] { return !timer->isAwaited || timer->hasEnded; });
}

}  // namespace gpu_tracer::addon
