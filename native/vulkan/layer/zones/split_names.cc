#include "vulkan/layer/zones/split_names.h"

namespace gpu_tracer::layer {

std::vector<Rename> nameSplitZones(const std::vector<NamePart>& parts, ShaderNames& shaders) {
  std::vector<Rename> renames;
  for (auto first = parts.begin(); first != parts.end(); ++first) {
    const std::optional<size_t> event = first->event;
    if (!event) continue;
    NameList names = first->names;
    for (auto later = first + 1; later != parts.end(); ++later) {
      if (later->kind != first->kind) continue;
      if (later->event) break;
      names.add(later->names);
    }
    if (!names.empty()) renames.push_back({first->recording, *event, shaders.nameOf(names)});
  }
  return renames;
}

}  // namespace gpu_tracer::layer
