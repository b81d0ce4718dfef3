#include "cuda/guest_calls.h"

#include <utility>

#include "platform/posix.h"

namespace gpu_tracer::cuda {
namespace {

struct Host {
  const Cupti& cupti;
  Switches& switches;
  GuestRecords& records;
  ActivityBuffers& buffers;
  std::vector<platform::Redirection> redirections{};

  std::atomic<bool> isSubscribed{false};
  std::atomic<Cupti::Callback> callback{nullptr};
  std::atomic<void*> user{nullptr};
};
Host* host = nullptr;

// Each of these stands in for the function of CUPTI that redirectGuestCalls() names beside it.

Result subscribe(void** subscriber, Cupti::Callback callback, void* user) {
  if (subscriber == nullptr) return Result::kInvalidParameter;
  if (host->isSubscribed.exchange(true)) return Result::kMultipleSubscribers;
  host->user = user;
  host->callback = callback;
  *subscriber = host;
  return Result::kSuccess;
}

bool isGuest(void* subscriber) { return subscriber == host && host->isSubscribed; }

Result enableCallback(uint32_t enable, void* subscriber, Domain domain, uint32_t id) {
  if (!isGuest(subscriber)) return Result::kInvalidParameter;
  return host->switches.setCallback(Client::kGuest, enable != 0, domain, id);
}

Result getCallbackState(uint32_t* isOn, void* subscriber, Domain domain, uint32_t id) {
  if (!isGuest(subscriber) || isOn == nullptr) return Result::kInvalidParameter;
  *isOn = host->switches.wantsCallback(Client::kGuest, domain, id) ? 1 : 0;
  return Result::kSuccess;
}

Result enableDomain(uint32_t enable, void* subscriber, Domain domain) {
  if (!isGuest(subscriber)) return Result::kInvalidParameter;
  return host->switches.setDomain(Client::kGuest, enable != 0, domain);
}

Result enableAllDomains(uint32_t enable, void* subscriber) {
  if (!isGuest(subscriber)) return Result::kInvalidParameter;
  for (uint32_t domain = 1; domain < Switches::kDomains; domain++)
    enableDomain(enable, subscriber, static_cast<Domain>(domain));
  return Result::kSuccess;
}

Result unsubscribe(void* subscriber) {
  const Result result = enableAllDomains(0, subscriber);
  if (result == Result::kSuccess) host->isSubscribed = false;
  return result;
}

Result registerCallbacks(Cupti::BufferRequested requested, Cupti::BufferCompleted completed) {
  if (requested == nullptr || completed == nullptr) return Result::kInvalidParameter;
  host->records.setBuffers(requested, completed);
  return Result::kSuccess;
}

Result registerTimestampCallback(GuestRecords::Clock clock) {
  if (clock == nullptr) return Result::kInvalidParameter;
  host->records.setClock(clock);
  return Result::kSuccess;
}

Result getTimestamp(uint64_t* time) {
  if (time == nullptr) return Result::kInvalidParameter;
  *time = host->records.now();
  return Result::kSuccess;
}

Result enable(RecordKind kind) { return host->records.setRecords(true, kind); }

// Set while the guest is inside one of its callbacks, where CUPTI must not be flushed.
thread_local bool isInGuestCallback = false;

Result disable(RecordKind kind) {
  // torch.profiler does not flush unless it has been asked for a buffer by now.
  if (!isInGuestCallback && host->switches.wantsRecords(Client::kGuest, kind)) host->buffers.flushForGuest(0);
  return host->records.setRecords(false, kind);
}

Result flushAll(uint32_t flags) {
  const Result result = host->buffers.flushForGuest(flags);
  host->records.flush();
  return result;
}

Result setAttribute(Setting setting, size_t* size, void* value) {
  // The tracer relies on these two, and the guest's records are the same either way.
  if (setting == Setting::kBufferForEachThread || setting == Setting::kDeviceBytesForGraphs)
    return Result::kSuccess;
  return host->cupti.setAttribute(setting, size, value);
}

Result finalize() {
  for (uint32_t kind = 0; kind < Switches::kKinds; kind++)
    host->records.setRecords(false, static_cast<RecordKind>(kind));
  host->records.setBuffers(nullptr, nullptr);
  unsubscribe(host);
  return Result::kSuccess;
}

}  // namespace

void redirectGuestCalls(const Cupti& cupti, Switches& switches, GuestRecords& records,
                        ActivityBuffers& buffers) {
  host = new Host{cupti, switches, records, buffers};
  const auto add = [&cupti](const char* name, auto* function) {
    if (void* const real = platform::findSymbol(cupti.library, name))
      host->redirections.push_back({name, real, reinterpret_cast<void*>(function)});
  };
  add("cuptiSubscribe", subscribe);
  add(
      "cuptiSubscribe_v2", +[](void** subscriber, Cupti::Callback callback, void* user, void* /*options*/) {
        return subscribe(subscriber, callback, user);
      });
  add("cuptiUnsubscribe", unsubscribe);
  add("cuptiEnableCallback", enableCallback);
  add("cuptiGetCallbackState", getCallbackState);
  add("cuptiEnableDomain", enableDomain);
  add("cuptiEnableAllDomains", enableAllDomains);
  add("cuptiGetTimestamp", getTimestamp);
  add("cuptiFinalize", finalize);
  add("cuptiActivityRegisterCallbacks", registerCallbacks);
  add("cuptiActivityRegisterTimestampCallback", registerTimestampCallback);
  add("cuptiActivityEnable", enable);
  add("cuptiActivityDisable", disable);
  add("cuptiActivityFlushAll", flushAll);
  add("cuptiActivitySetAttribute", setAttribute);
  platform::redirectCalls(host->redirections);
}

bool restoreGuestCalls() {
  if (host == nullptr || host->isSubscribed || host->records.hasGuest()) return false;
  std::vector<platform::Redirection> back = host->redirections;
  for (platform::Redirection& each : back) std::swap(each.from, each.to);
  platform::redirectCalls(back);
  return true;
}

void callGuest(Domain domain, uint32_t id, const void* data) {
  const Cupti::Callback callback = host->callback;
  const bool wasInCallback = std::exchange(isInGuestCallback, true);
  if (callback != nullptr) callback(host->user, domain, id, data);
  isInGuestCallback = wasInCallback;
}

}  // namespace gpu_tracer::cuda
