#include <memory>

#include "addon/addon.h"

namespace gpu_tracer::addon {
namespace {

// A session's records, for one reader. Owned by its JavaScript object, and used on that object's thread,
// which need not be the session's.
class RecordReaderObject : public Napi::ObjectWrap<RecordReaderObject> {
 public:
  explicit RecordReaderObject(const Napi::CallbackInfo& info)
      : ObjectWrap(info),
        reader_(factoryOf(info.Env())
                    .openReader(info[0].As<Napi::Number>(), info[1].As<Napi::Number>(),
                                info[2].As<Napi::Boolean>()),
                [](api::RecordReader* reader) { reader->release(); }) {}

  Napi::Value read(const Napi::CallbackInfo& info) {
    // This one call gives the address and the size. Napi::Uint8Array would make several.
    void* into = nullptr;
    size_t capacity = 0;
    napi_get_buffer_info(info.Env(), info[0], &into, &capacity);
    return Napi::Number::New(
        info.Env(), reader_ ? static_cast<double>(reader_->read(static_cast<uint8_t*>(into), capacity)) : 0);
  }

  void close(const Napi::CallbackInfo& /*info*/) { reader_ = nullptr; }

 private:
  std::unique_ptr<api::RecordReader, void (*)(api::RecordReader*)> reader_;
};

}  // namespace

Napi::Function defineRecordReader(Napi::Env env) {
  return RecordReaderObject::DefineClass(
      env, "RecordReader",
      {RecordReaderObject::InstanceMethod<&RecordReaderObject::read>("read"),
       RecordReaderObject::InstanceMethod<&RecordReaderObject::close>("close")});
}

}  // namespace gpu_tracer::addon
