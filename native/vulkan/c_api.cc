#include "vulkan/c_api.h"

#include <algorithm>
#include <vector>

namespace gpu_tracer {
namespace {

constexpr uint32_t kVersion = 1;
constexpr uint32_t kMaxViews = 32;

const char* orEmpty(const char* text) { return text != nullptr ? text : ""; }

const char* explain(api::Status status) {
  switch (status) {
    case api::Status::kUnknownQueue:
      return "An addon named a queue that the tracer does not know. List it in vulkan.queues.";
    case api::Status::kBufferInFlight:
      return "An addon submitted a command buffer with zones twice at once, so gpuTracerSubmit() failed. "
             "Wait for it "
             "first, or record a second buffer.";
    default:
      return "An addon began or ended a zone in a command buffer that is not being recorded on a traced "
             "device. Create "
             "the tracer before the device, or pass the option vulkan.";
  }
}

}  // namespace

template <typename Use>
void CApi::whileOpen(GpuTracer* tracer, Use use) {
  CApi& cApi = *static_cast<CApi*>(tracer);
  if (cApi.closing_.load(std::memory_order_relaxed)) return;
  const std::shared_lock lock(cApi.mutex_);
  if (cApi.open_) use(*cApi.open_);
}

CApi::CApi()
    : GpuTracer{kVersion,
                onBeginZone,
                onEndZone,
                onSubmit,
                [](GpuTracer* tracer, VkCommandBuffer commands) {
                  whileOpen(tracer, [&](Open& open) { open.recorder.discard(bitsOf(commands)); });
                },
                [](GpuTracer* tracer) {
                  whileOpen(tracer, [](Open& open) {
                    open.process.bus().markFrame(open.origin, FrameSource::kProgram);
                  });
                }} {}

CApi& CApi::open(ProcessState& process, uint32_t session, ZoneRecorder& recorder) {
  auto* cApi = new CApi;
  cApi->open_ = std::make_unique<Open>(process, session, recorder);
  // It is kept reachable, so that leak checkers do not report it.
  static auto& all = *new std::vector<CApi*>;
  const std::lock_guard lock(handleMapMutex());
  return *all.emplace_back(cApi);
}

void CApi::close() {
  closing_ = true;
  const std::lock_guard lock(mutex_);
  open_ = nullptr;
}

bool CApi::check(Open& open, api::Status status) {
  if (status == api::Status::kOk) return true;
  const uint32_t bit = 1U << static_cast<uint32_t>(status);
  if ((open.warned.fetch_or(bit) & bit) == 0) open.process.bus().warn(open.origin, explain(status));
  return false;
}

GpuTracerZone CApi::onBeginZone(GpuTracer* tracer, VkCommandBuffer commands, const GpuTracerSite* site,
                                const GpuTracerZoneOptions* options) {
  const GpuTracerZoneOptions given = options != nullptr ? *options : GpuTracerZoneOptions{};
  GpuTracerZone result{};
  whileOpen(tracer, [&](Open& open) {
    if (commands == VK_NULL_HANDLE || site == nullptr) {
      check(open, api::Status::kUnknownCommandBuffer);
      return;
    }
    const auto intern = [&](const char* text) {
      return open.process.names().internLabel(orEmpty(text),
                                              {orEmpty(site->file), site->line, orEmpty(site->function)});
    };
    const NameId* known = given.name == nullptr ? open.sites.find(site) : nullptr;
    const NameId name = known != nullptr ? *known : intern(given.name != nullptr ? given.name : site->name);
    if (known == nullptr && given.name == nullptr) open.sites.add(site, name);

    CommandZone zone{open.process.newZoneIds(1), bitsOf(commands), std::clamp(given.viewCount, 1U, kMaxViews),
                     DropReason::kNone};
    if (check(open, open.recorder.beginZone(zone, name, bitsOf(given.queue)))) {
      result = {zone.id, {zone.views, static_cast<uint32_t>(zone.untimed)}};
    }
  });
  return result;
}

void CApi::onEndZone(GpuTracer* tracer, VkCommandBuffer commands, GpuTracerZone zone) {
  whileOpen(tracer, [&](Open& open) {
    const CommandZone begun{zone.id, bitsOf(commands), zone.reserved[0],
                            static_cast<DropReason>(zone.reserved[1])};
    check(open, commands != VK_NULL_HANDLE ? open.recorder.endZone(begun, bitsOf(commands))
                                           : api::Status::kUnknownCommandBuffer);
  });
}

VkResult CApi::onSubmit(GpuTracer* tracer, VkQueue queue, const VkCommandBuffer* buffers, uint32_t count,
                        GpuTracerSubmit submit, void* context) {
  bool handled = false;
  VkResult result = VK_ERROR_UNKNOWN;
  whileOpen(tracer, [&](Open& open) {
    handled = true;
    ZoneRecorder::Submit pending;
    if (!check(open, open.recorder.startSubmit(pending, queue, buffers, count))) return;
    result = submit(context);
    open.recorder.finishSubmit(pending, result == VK_SUCCESS);
  });
  return handled ? result : submit(context);
}

}  // namespace gpu_tracer
