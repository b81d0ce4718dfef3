#pragma once

#include "trace/host_spans.h"
#include "vulkan/layer/objects.h"

namespace gpu_tracer::layer {

// Returns the time, or 0 if no span is wanted. The child of a fork must not use its parent's locks, so it
// wants none.
inline uint64_t startOfSpan(const LayerDevice& device) {
  ProcessState& process = device.traced->process();
  return process.isCurrent() ? process.hostSpans().start() : 0;
}

// `name` must be a constant, because it is known by its address.
inline void publishSpan(LayerDevice& device, const char* name, HostSpan& span) {
  const NameId* known = device.callNames.find(name);
  span.name = known != nullptr ? *known : device.callNames.add(name, device.names.intern(name));
  device.traced->process().hostSpans().publish(device.traced->origin(), span);
}

// Makes a host span of one call into the driver, if anyone wants it:
//
//   TimedCall call(device, kCommandName<Command>, Activity::kAllocate);
//   result = (device.next.*Command)(...);
//   call.span.bytes = size;
//   call.publish();
//
// It lives on the stack of a hook.
class TimedCall {
 public:
  TimedCall(LayerDevice& device, const char* name, Activity activity) : device_(device), name_(name) {
    span.activity = activity;
    span.startNs = startOfSpan(device);
  }

  bool isWanted() const { return span.startNs != 0; }
  void publish() {
    if (isWanted()) publishSpan(device_, name_, span);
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
