#pragma once

#include <napi.h>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "session/addon_api.h"

namespace gpu_tracer::addon {

// Waits for a session's work on a thread of its own, so that a slow GPU takes none of libuv's four.
//
// Owned by the session's object, and called on its JavaScript thread. It must be destroyed before the
// session.
class Waiter {
 public:
  Waiter(Napi::Env env, api::Session& session);
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter();

  // A promise of an api::Status. One wait at a time. The event loop stays alive until it resolvePromises.
  Napi::Value wait(uint64_t submitted, uint64_t timeoutNs);
  void cancel() { cancelled_ = true; }

 private:
  struct Job;
  static void resolvePromise(Napi::Env env, Napi::Function /*unused*/, std::nullptr_t* /*context*/, Job* job);
  using Channel = Napi::TypedThreadSafeFunction<std::nullptr_t, Job, resolvePromise>;

  static void onCleanup(void* waiter) { static_cast<Waiter*>(waiter)->stop(); }
  void loop();
  void perform(std::unique_ptr<Job> job);
  void stop();

  Napi::Env env_;
  api::Session& session_;
  Channel channel_;
  std::atomic<bool> cancelled_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::unique_ptr<Job> job_;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace gpu_tracer::addon
