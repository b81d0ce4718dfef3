// Dawn records its Vulkan commands only when the program submits, so JavaScript cannot call the layer at the
// right place among them. It leaves debug markers in WebGPU's encoders instead, which Dawn passes on in order
// as vkCmdInsertDebugUtilsLabelEXT. lib/sources/webgpu/layer/markers.ts writes them, and lists them.

#pragma once

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "session/source.h"

namespace gpu_tracer::layer {

class CommandBuffer;

// Carries out the markers of one command buffer. It has the windows that those have opened as zones.
//
// Owned by a CommandBuffer, and used by the thread that records it.
class WebGpuMarkers {
 public:
  // A marker that names a WebGPU pipeline may also be the debug name of its Vulkan pipeline. If this is such
  // a name, it returns the number in it.
  static std::optional<uint32_t> pipelineIn(std::string_view debugName);

  static bool isMarker(const char* text) {
    return text != nullptr && std::strncmp(text, kPrefix.data(), kPrefix.size()) == 0;
  }

  // `text` must be a marker. One that makes no sense is ignored.
  void apply(CommandBuffer& buffer, const char* text);
  // Ends the zones that are still open, because the buffer ends.
  void finish(CommandBuffer& buffer) { endZones(buffer, 0); }
  void clear() { open_.clear(); }

 private:
  static constexpr std::string_view kPrefix =
      "\x01"
      "gt";

  // `numbers` are those that lib/sources/webgpu/window-marker.ts describes.
  void setWindows(CommandBuffer& buffer, const char* numbers);
  // Ends all but the first `kept` of the open zones.
  void endZones(CommandBuffer& buffer, size_t kept);

  struct OpenZone {
    CommandZone zone;
    // It is no zone for the user. It only tells the decoder whose work this is.
    bool onlyMarksOwner;
  };
  std::vector<OpenZone> open_;
};

}  // namespace gpu_tracer::layer
