#include "cuda/graphs.h"

#include <vector>

#include "cuda/driver.h"

namespace gpu_tracer::cuda {
namespace {

GraphKind inspect(Handle graph) {
  static const auto getType =
      reinterpret_cast<uint32_t (*)(Handle, NodeType*)>(findInDriver("cuGraphNodeGetType"));
  bool hasWork = false;
  for (std::vector<Handle> graphs{graph}; !graphs.empty();) {
    graph = graphs.back();
    graphs.pop_back();
    size_t count = 0;
    if (getType == nullptr || !callDriver("cuGraphGetNodes", graph, static_cast<Handle*>(nullptr), &count))
      return GraphKind::kUnknown;
    std::vector<Handle> nodes(count);
    if (count > 0 && !callDriver("cuGraphGetNodes", graph, nodes.data(), &count)) return GraphKind::kUnknown;
    for (Handle node : nodes) {
      NodeType type{};
      if (getType(node, &type) != 0) return GraphKind::kUnknown;
      if (type == NodeType::kConditional) return GraphKind::kConditional;
      hasWork = hasWork || type == NodeType::kKernel || type == NodeType::kCopy || type == NodeType::kFill;
      if (type == NodeType::kChildGraph &&
          !callDriver("cuGraphChildGraphNodeGetGraph", node, &graphs.emplace_back()))
        return GraphKind::kUnknown;
    }
  }
  return hasWork ? GraphKind::kPlain : GraphKind::kMayBeEmpty;
}

}  // namespace

uint32_t Graphs::idOf(Handle executable) const {
  uint32_t id = 0;
  if (cupti_.getGraphExecId != nullptr) cupti_.getGraphExecId(executable, &id);
  return id;
}

GraphKind Graphs::kindOf(uint32_t id) {
  const std::lock_guard lock(mutex_);
  if (const auto special = special_.find(id); special != special_.end()) return special->second;
  return firstSeen_ && id >= *firstSeen_ ? GraphKind::kPlain : GraphKind::kUnknown;
}

void Graphs::noteInstantiated(Handle executable, Handle graph) {
  const uint32_t id = idOf(executable);
  const GraphKind kind = inspect(graph);
  const std::lock_guard lock(mutex_);
  if (!firstSeen_) firstSeen_ = id;
  if (kind != GraphKind::kPlain) special_[id] = kind;
}

void Graphs::noteSwitchedNode(Handle executable) {
  const uint32_t id = idOf(executable);
  if (kindOf(id) != GraphKind::kPlain) return;
  const std::lock_guard lock(mutex_);
  special_[id] = GraphKind::kMayBeEmpty;
}

void Graphs::noteConditional(uint32_t id) {
  const std::lock_guard lock(mutex_);
  special_[id] = GraphKind::kConditional;
}

void Graphs::noteGap() {
  const std::lock_guard lock(mutex_);
  firstSeen_.reset();
}

}  // namespace gpu_tracer::cuda
