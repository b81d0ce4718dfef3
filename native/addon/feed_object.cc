#include <memory>

#include "addon/addon.h"

namespace gpu_tracer::addon {
namespace {

// A session's records, for one reader. Owned by its JavaScript object, and used on that object's thread,
// which need not be the session's.
class FeedObject : public Napi::ObjectWrap<FeedObject> {
 public:
  explicit FeedObject(const Napi::CallbackInfo& info)
      : ObjectWrap(info),
        feed_(coreOf(info.Env()).openFeed(info[0].As<Napi::Number>(), info[1].As<Napi::Number>()),
              [](api::Feed* feed) { feed->release(); }) {}

  Napi::Value read(const Napi::CallbackInfo& info) {
    // One call for both, where Napi::Uint8Array makes several.
    void* into = nullptr;
    size_t capacity = 0;
    napi_get_buffer_info(info.Env(), info[0], &into, &capacity);
    return Napi::Number::New(
        info.Env(), feed_ ? static_cast<double>(feed_->read(static_cast<uint8_t*>(into), capacity)) : 0);
  }

  void close(const Napi::CallbackInfo& /*info*/) { feed_ = nullptr; }

 private:
  std::unique_ptr<api::Feed, void (*)(api::Feed*)> feed_;
};

}  // namespace

Napi::Function defineFeed(Napi::Env env) {
  return FeedObject::DefineClass(env, "Feed",
                                 {FeedObject::InstanceMethod<&FeedObject::read>("read"),
                                  FeedObject::InstanceMethod<&FeedObject::close>("close")});
}

}  // namespace gpu_tracer::addon
