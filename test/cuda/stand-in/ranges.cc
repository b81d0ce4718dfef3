// NVTX is all in its headers, so this is the real thing. These functions let a Node program call each of its
// ways to make a range.

#include <nvtx3/nvToolsExt.h>

namespace {

nvtxDomainHandle_t domain() {
  static nvtxDomainHandle_t handle = nvtxDomainCreateA("library");
  return handle;
}

nvtxEventAttributes_t registered(const char* text) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain(), text);
  return event;
}

}  // namespace

extern "C" {

int push(const char* text) { return nvtxRangePushA(text); }
int pushWide() { return nvtxRangePushW(L"breit \u00e4\u4e16"); }
int pop() { return nvtxRangePop(); }
uint64_t start(const char* text) { return nvtxRangeStartA(text); }
void end(uint64_t id) { nvtxRangeEnd(id); }

int pushInDomain(const char* text) {
  const nvtxEventAttributes_t event = registered(text);
  return nvtxDomainRangePushEx(domain(), &event);
}
int popInDomain() { return nvtxDomainRangePop(domain()); }
}
