#include "layer/command_buffer.h"

#include <utility>

namespace gpu_tracer::layer {
namespace {

// How many timestamps a pass in a simultaneous-use buffer is sure to have queries for: at the detail `draw`,
// and at the others.
constexpr uint32_t kQueriesForDraws = 2048;
constexpr uint32_t kQueriesForLabels = 32;

}  // namespace

std::shared_ptr<Recording> CommandBuffer::contents() const {
  const std::shared_ptr<Recording>& recording = placer_.shared();
  return recording && !recording->events().empty() ? recording : nullptr;
}

void CommandBuffer::begin(const VkCommandBufferBeginInfo& info) {
  const bool simultaneous = (info.flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  continuesPass_ = secondary_ && (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0;
  const bool startsAnywhere = !continuesPass_ && (pool_.graphics || device_.hasPerformanceQueries);
  placer_.start({simultaneous ? pool_.barredIfSimultaneous : pool_.barred, simultaneous},
                startsAnywhere ? Place::kUnknown : Place::kOutsidePass);
  detail_ = device_.core->detail();
  // Two runs of a simultaneous-use buffer in one submit cannot both be timed by its own timestamps.
  if (detail_ >= Detail::kSubmit && !secondary_ && !simultaneous && device_.enclosesBuffers)
    placer_.enclose();

  isRecording_ = true;
  inPass_ = continuesPass_;
  inStretch_ = passBeganHere_ = suspends_ = startsByResuming_ = false;
  stretchEvent_ = passEvent_ = std::nullopt;
  bound_ = {};
  stretchNames_.clear();
  passNames_.clear();
  nameParts_.clear();
  if (continuesPass_) continuePass(*info.pInheritanceInfo);
}

void CommandBuffer::end() {
  closeStretch();
  if (inPass_ && !continuesPass_) {
    notePartOfPass();
    notePartOfStretch();
  }
  placer_.finish();
  isRecording_ = false;
}

void CommandBuffer::reset() {
  placer_.discard();
  isRecording_ = false;
}

void CommandBuffer::barrier() {
  placer_.beforeAction();
  closeStretch();
  placer_.afterBarrier();
}

void CommandBuffer::interrupt() {
  placer_.beforeAction();
  closeStretch();
  placer_.afterWork();
}

void CommandBuffer::unknownCommand() {
  placer_.beforeUnknownCommand();
  closeStretch();
  placer_.afterWork();
}

// A performance query may have to be its buffer's first and last command. So as at the start of a buffer,
// only a further action proves that a timestamp is allowed after one.
void CommandBuffer::endQuery() {
  if (!device_.hasPerformanceQueries || inPass_) return;
  closeStretch();
  placer_.moveTo(Place::kUnknown);
}

void CommandBuffer::beginPass(const SubpassViews* views, bool inlineContents) {
  openPass();
  suspends_ = false;
  views_.clear();
  if (views != nullptr) views_ = *views;
  subpass_ = 0;
  enterSubpass(inlineContents);
}

void CommandBuffer::beginRendering(const VkRenderingInfo& info) {
  if ((info.flags & VK_RENDERING_RESUMING_BIT) != 0) {
    resumePass();
  } else {
    openPass();
  }
  suspends_ = (info.flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  views_.assign(1, countViews(info.viewMask));
  subpass_ = 0;
  const VkRenderingFlags contents =
      info.flags & (VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT | kRenderingContentsInline);
  enterSubpass(contents != VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
}

void CommandBuffer::nextSubpass(bool inlineContents) {
  subpass_++;
  enterSubpass(inlineContents);
}

void CommandBuffer::endPass() {
  placer_.moveTo(suspends_ ? Place::kForbidden : Place::kOutsidePass);
  if (suspends_) return;
  if (passBeganHere_) {
    namePass();
  } else {
    notePartOfPass();
  }
  inPass_ = false;
  if (detail_ >= Detail::kDispatch) placer_.recording().end(Kind::kRenderPass, placer_.now());
}

// Several secondaries may be one command, so a timestamp that is recorded here goes before all of them. None
// is once any of them has work: that has closed the stretch, and shown what the place is.
void CommandBuffer::enterSecondary(const CommandBuffer& secondary) {
  using FirstCommand = TimestampPlacer::FirstCommand;
  const FirstCommand first = secondary.placer_.firstCommand();
  std::shared_ptr<Recording> recording = secondary.contents();
  if (first == FirstCommand::kAction) interrupt();
  if (first == FirstCommand::kUnknown) unknownCommand();
  if (secondary.startsByResuming_) resumePass();
  if (recording) {
    closeStretch();
    placer_.recording().execute(std::move(recording));
  }

  if (secondary.continuesPass_) return passNames_.add(secondary.passNames_);
  if (secondary.startsByResuming_) {
    notePartOfPass();
    notePartOfStretch();
  }
  nameParts_.insert(nameParts_.end(), secondary.nameParts_.begin(), secondary.nameParts_.end());
  if (!secondary.startsByResuming_ && !secondary.inPass_) return;
  // The secondary goes on with a suspended pass, or leaves one suspended.
  inPass_ = secondary.inPass_;
  inStretch_ = inPass_ && namesWork();
  passBeganHere_ = false;
  placer_.moveTo(inPass_ ? Place::kForbidden : Place::kOutsidePass);
}

void CommandBuffer::beginLabel(const char* text) {
  if (detail_ < Detail::kDispatch) return;
  closeStretch();
  placer_.recording().begin(Kind::kLabel, device_.names.internLabel(text), placer_.beginning());
}

void CommandBuffer::endLabel() {
  if (detail_ < Detail::kDispatch) return;
  closeStretch();
  // Its beginning may be in another buffer, so the limit on this one is all that can be asked.
  Recording& recording = placer_.recording();
  recording.end(Kind::kLabel, recording.full() ? Stamp::untimed(DropReason::kLimit) : placer_.now());
}

void CommandBuffer::beginZone(ZoneRecorder::Zone& zone, NameId name) {
  device_.core->noteZoneInBuffer();
  closeStretch();
  placer_.excludeBarriers();
  const Stamp at = placer_.beginning();
  placer_.recording().begin(Kind::kZone, name, at, zone.id);
  zone.untimed = at.reason;
}

void CommandBuffer::endZone(const ZoneRecorder::Zone& zone) {
  closeStretch();
  placer_.excludeBarriers();
  const Stamp at = zone.untimed == DropReason::kNone ? placer_.now() : Stamp::untimed(zone.untimed);
  placer_.recording().end(Kind::kZone, at, zone.id);
}

void CommandBuffer::openStretch() {
  const NameId name = device_.stretchName.get(device_.names, "between barriers");
  stretchEvent_ = placer_.recording().begin(Kind::kBarrier, name, placer_.beginning());
  stretchNames_.clear();
  inStretch_ = true;
}

void CommandBuffer::closeStretch() {
  if (!inStretch_ || inPass_) return;
  inStretch_ = false;
  Recording& recording = placer_.recording();
  const DropReason untimed = stretchEvent_ ? recording.events()[*stretchEvent_].reason : DropReason::kNone;
  recording.end(Kind::kBarrier, untimed == DropReason::kNone ? placer_.now() : Stamp::untimed(untimed));
  if (!stretchEvent_) return notePartOfStretch();
  // At finer levels its children have the names.
  if (!stretchNames_.empty()) recording.rename(*stretchEvent_, device_.shaders.nameOf(stretchNames_));
  stretchEvent_ = std::nullopt;
  stretchNames_.clear();
}

void CommandBuffer::continuePass(const VkCommandBufferInheritanceInfo& inherited) {
  subpass_ = 0;
  if (const SubpassViews* views = device_.passes.find(inherited.renderPass)) {
    views_ = *views;
    subpass_ = inherited.subpass;
  } else {
    const auto* rendering = findInChain<VkCommandBufferInheritanceRenderingInfo>(
        inherited.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    views_.assign(1, countViews(rendering != nullptr ? rendering->viewMask : 0));
  }
  const auto* tiles = findInChain<TileShadingInfo>(inherited.pNext, kTileShadingInfoType);
  enterSubpass(tiles == nullptr || (tiles->flags & kPerTileExecution) == 0);
}

void CommandBuffer::openPass() {
  placer_.beforeAction();
  placer_.prepareQueries(detail_ >= Detail::kDraw ? kQueriesForDraws : kQueriesForLabels);
  if (namesWork() && !inStretch_) openStretch();
  if (detail_ >= Detail::kDispatch) {
    const NameId name = device_.passName.get(device_.names, "render pass");
    passEvent_ = placer_.recording().begin(Kind::kRenderPass, name, placer_.beginning());
  }
  inPass_ = passBeganHere_ = true;
}

void CommandBuffer::resumePass() {
  if (inPass_) return;
  placer_.beforeResume();
  startsByResuming_ = inPass_ = true;
  inStretch_ = namesWork();
}

void CommandBuffer::enterSubpass(bool inlineContents) {
  if (inlineContents && subpass_ < views_.size()) {
    placer_.moveTo(Place::kInsidePass, views_[subpass_]);
  } else {
    placer_.moveTo(Place::kForbidden);
  }
}

void CommandBuffer::namePass() {
  if (!namesWork()) return;
  const NameId name = passNames_.empty() ? device_.passName.get(device_.names, "render pass")
                                         : device_.shaders.nameOf(passNames_);
  if (passEvent_) placer_.recording().rename(*passEvent_, name);
  if (detail_ == Detail::kBarrier) stretchNames_.add(name);
  passEvent_ = std::nullopt;
  passNames_.clear();
}

void CommandBuffer::notePartOfPass() {
  if (detail_ == Detail::kBarrier) stretchNames_.add(passNames_);
  if (detail_ >= Detail::kDispatch)
    nameParts_.push_back({Kind::kRenderPass, &placer_.recording(), passEvent_, passNames_});
  passEvent_ = std::nullopt;
  passNames_.clear();
}

void CommandBuffer::notePartOfStretch() {
  if (detail_ == Detail::kBarrier)
    nameParts_.push_back({Kind::kBarrier, &placer_.recording(), stretchEvent_, stretchNames_});
  stretchEvent_ = std::nullopt;
  stretchNames_.clear();
}

}  // namespace gpu_tracer::layer
