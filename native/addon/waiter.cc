#include "addon/waiter.h"

#include "platform/platform.h"

namespace gpu_tracer::addon {

struct Waiter::Job {
  napi_deferred promise;
  Channel channel;
  uint64_t submitted;
  uint64_t timeoutNs;
  api::Status status;
};

Waiter::Waiter(Napi::Env env, api::Session& session)
    : env_(env), session_(session), channel_(Channel::New(env, "gpu-tracer flush", 0, 1)) {
  channel_.Unref(env);
  // Cleanup hooks run in reverse order, so this one ends the thread before Node destroys the channel.
  napi_add_env_cleanup_hook(env, onCleanup, this);
  thread_ = platform::startThread("gpu-tracer wait", [this] { loop(); });
}

Waiter::~Waiter() {
  if (stopped_) return;
  napi_remove_env_cleanup_hook(env_, onCleanup, this);
  stop();
}

Napi::Value Waiter::wait(uint64_t submitted, uint64_t timeoutNs) {
  napi_deferred deferred = nullptr;
  napi_value promise = nullptr;
  if (napi_create_promise(env_, &deferred, &promise) != napi_ok) return {};
  auto job = std::make_unique<Job>(Job{deferred, channel_, submitted, timeoutNs, api::Status::kOk});
  channel_.Ref(env_);
  cancelled_ = false;
  if (thread_.joinable()) {
    const std::lock_guard lock(mutex_);
    job_ = std::move(job);
  } else {
    perform(std::move(job));  // The process is out of threads.
  }
  changed_.notify_one();
  return {env_, promise};
}

void Waiter::resolvePromise(Napi::Env env, Napi::Function /*unused*/, std::nullptr_t* /*context*/, Job* job) {
  const std::unique_ptr<Job> owned(job);
  if (env == nullptr) return;
  // These calls fail in a Worker that is being terminated. node-addon-api's wrappers would then abort the
  // process, so the C functions are used.
  napi_unref_threadsafe_function(env, job->channel);
  napi_value status = nullptr;
  napi_create_uint32(env, static_cast<uint8_t>(job->status), &status);
  napi_resolve_deferred(env, job->promise, status);
}

void Waiter::loop() {
  std::unique_lock lock(mutex_);
  while (job_ || !stopped_) {
    changed_.wait(lock, [this] { return job_ || stopped_; });
    std::unique_ptr<Job> job = std::move(job_);
    lock.unlock();
    if (job) perform(std::move(job));
    lock.lock();
  }
}

void Waiter::perform(std::unique_ptr<Job> job) {
  job->status = session_.wait(job->submitted, job->timeoutNs, cancelled_);
  Job* const sent = job.release();
  if (channel_.NonBlockingCall(sent) != napi_ok) delete sent;
}

void Waiter::stop() {
  cancel();
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
  channel_.Release();
}

}  // namespace gpu_tracer::addon
