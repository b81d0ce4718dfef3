#pragma once

#include "core/api.h"
#include "core/zone_recorder.h"

namespace gpu_tracer {

// Opens sessions and feeds for the addon. There is one, beside the layer's entry point. Any thread.
class Core final : public api::Core {
 public:
  explicit Core(Interceptor& layer) : layer_(layer) {}

  api::Session* openSession(const api::SessionOptions& options, api::Failure& failure) override;
  api::Feed* openFeed(uint32_t session, uint32_t zones) override;
  api::LayerActivity layerActivity() override;

 private:
  Interceptor& layer_;
};

}  // namespace gpu_tracer
