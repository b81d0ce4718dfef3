#pragma once

#include "trace/host_spans.h"
#include "vulkan/layer/objects.h"

namespace gpu_tracer::layer {

// Makes a host span of one call into the driver, if anyone wants it:
//
//   TimedCall call(device, kCommandName<Command>, Activity::kAllocate);
//   result = (device.next.*Command)(...);
//   call.span.bytes = size;
//   call.publish();
//
// It lives on the stack of a hook. `name` must be a constant, because it is known by its address.
class TimedCall {
 public:
  TimedCall(LayerDevice& device, const char* name, Activity activity) : device_(device), name_(name) {
    ProcessState& process = device.traced->process();
    span.activity = activity;
    span.startNs = process.isCurrent() ? process.hostSpans().start() : 0;
  }

  bool isWanted() const { return span.startNs != 0; }
  void publish() {
    if (!isWanted()) return;
    const NameId* known = device_.callNames.find(name_);
    span.name = known != nullptr ? *known : device_.callNames.add(name_, device_.names.intern(name_));
    device_.traced->process().hostSpans().publish(device_.traced->origin(), span);
  }

  HostSpan span;

 private:
  LayerDevice& device_;
  const char* name_;
};

// Passes a call on to the next layer, as a span that says no more than its name and its activity.
template <auto Command, typename Handle, typename... Args>
VkResult timeCall(Activity activity, Handle handle, Args... args) {
  LayerDevice& device = deviceOf(handle);
  TimedCall call(device, kCommandName<Command>, activity);
  const VkResult result = (device.next.*Command)(handle, args...);
  call.publish();
  return result;
}

// The calling thread has submitted work, so it was not merely polling until now.
void endPolling();

}  // namespace gpu_tracer::layer
