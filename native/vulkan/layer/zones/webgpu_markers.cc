#include "vulkan/layer/zones/webgpu_markers.h"

#include <cstdlib>
#include <string>

#include "vulkan/layer/zones/command_buffer.h"

namespace gpu_tracer::layer {
namespace {

constexpr size_t kMaxWindows = 32;
// A marker that lists fewer windows than this lists all that the work was encoded in.
constexpr size_t kCompleteList = 8;

// Reads a decimal number and moves past it. Returns 0 if there is none.
uint64_t readNumber(const char*& at) {
  char* end = nullptr;
  const uint64_t number = std::strtoull(at, &end, 10);
  at = end;
  return number;
}

}  // namespace

std::optional<uint32_t> WebGpuMarkers::pipelineIn(std::string_view debugName) {
  const std::string text(debugName);
  if (!isMarker(text.c_str()) || text[kPrefix.size()] != 'K') return std::nullopt;
  const char* rest = text.c_str() + kPrefix.size() + 1;
  return static_cast<uint32_t>(readNumber(rest));
}

void WebGpuMarkers::apply(CommandBuffer& buffer, const char* text) {
  const char letter = text[kPrefix.size()];
  if (letter == '\0') return;
  const char* rest = text + kPrefix.size() + 1;
  if (letter == 'Z') return setWindows(buffer, rest);
  ProcessState& process = buffer.device().traced->process();
  const uint64_t number = readNumber(rest);
  const NameId name = process.names().has(number) ? static_cast<NameId>(number) : Names::kOther;
  switch (letter) {
    case 'K':
      return buffer.bound().setWebGpuPipeline(static_cast<uint32_t>(number));
    case 'I':
      return buffer.bound().awaitIndirect();
    case 'S':
      return buffer.setStack(process.stacks().has(number) ? static_cast<uint32_t>(number) : 0);
    case 'B':
      return buffer.beginLabel(name);
    case 'E':
      return buffer.endLabel();
    case 'P':
      return buffer.setPassLabel(name);
    default:
      return;
  }
}

// This runs during the program's submit, so it can tell which windows are open around that. Those get the
// whole submission anyway, and need no timestamps.
void WebGpuMarkers::setWindows(CommandBuffer& buffer, const char* numbers) {
  ProcessState& process = buffer.device().traced->process();
  const auto session = static_cast<uint32_t>(readNumber(numbers));
  const uint64_t innermostName = readNumber(numbers);
  const auto begin = [&](uint64_t id, uint64_t name, std::optional<uint64_t> owner) {
    OpenZone& open = open_.emplace_back(OpenZone{{id, 0, 1, DropReason::kNone}, owner.has_value()});
    buffer.beginZone(open.zone, process.names().has(name) ? static_cast<NameId>(name) : Names::kOther, owner);
  };

  size_t depth = 0;
  size_t listed = 0;
  // Every open window that began after this one is foreign to the work.
  uint64_t lastOwner = 0;
  uint64_t scopedOwner = 0;
  for (uint64_t id = readNumber(numbers); id != 0 && depth < kMaxWindows; id = readNumber(numbers)) {
    const uint64_t name = readNumber(numbers);
    const bool isScoped = readNumber(numbers) != 0;
    const bool isOpen = process.bus().isWindowOpen(session, id);
    if (++listed >= kCompleteList || isOpen) lastOwner = id;
    if (isOpen && isScoped) scopedOwner = id;
    if (isOpen) continue;
    // A window that has ended gets a zone around its work, unless the work before has opened that already.
    if (depth == open_.size() || open_[depth].zone.id != id || open_[depth].onlyMarksOwner) {
      endZones(buffer, depth);
      begin(id, name, std::nullopt);
    }
    depth++;
  }
  endZones(buffer, depth);
  if (listed > 0 && process.bus().needsOwner(session, listed - depth))
    begin(lastOwner, innermostName, scopedOwner);
}

void WebGpuMarkers::endZones(CommandBuffer& buffer, size_t kept) {
  for (; open_.size() > kept; open_.pop_back()) buffer.endZone(open_.back().zone);
}

}  // namespace gpu_tracer::layer
