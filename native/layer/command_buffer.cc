#include "layer/command_buffer.h"

namespace gpu_tracer::layer {

std::shared_ptr<Recording> CommandBuffer::contents() const {
  const std::shared_ptr<Recording>& recording = stamper_.shared();
  return recording && !recording->events().empty() ? recording : nullptr;
}

void CommandBuffer::begin(const VkCommandBufferBeginInfo& info) {
  const bool simultaneous = (info.flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  inPass_ = secondary_ && (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0;
  stamper_.start(pool_.barred == DropReason::kNone && simultaneous ? DropReason::kSimultaneous : pool_.barred,
                 pool_.graphics && !inPass_);
  detail_ = device_.core->detail();
  if (detail_ >= Detail::kSubmit && !secondary_ && !device_.batchesBuffers) stamper_.enclose();
  isRecording_ = true;
  inStretch_ = suspends_ = startsByResuming_ = false;
  stretchEvent_ = passEvent_ = std::nullopt;
  passNames_.clear();
  if (!inPass_) return;

  const VkCommandBufferInheritanceInfo& inherited = *info.pInheritanceInfo;
  if (const SubpassViews* views = device_.passes.find(inherited.renderPass)) {
    stamper_.setViews(inherited.subpass < views->size() ? (*views)[inherited.subpass] : 0);
  } else if (const auto* rendering = findInChain<VkCommandBufferInheritanceRenderingInfo>(
                 inherited.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)) {
    stamper_.setViews(countViews(rendering->viewMask));
  }
}

void CommandBuffer::end() {
  closeStretch();
  stamper_.finish();
  isRecording_ = false;
}

void CommandBuffer::reset() {
  stamper_.discard();
  isRecording_ = false;
}

void CommandBuffer::bind(VkPipelineBindPoint point, NameId name) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) computeName_ = name;
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) graphicsName_ = name;
}

void CommandBuffer::barrier() {
  stamper_.beforeCommand();
  closeStretch();
  stamper_.afterBarrier();
}

void CommandBuffer::interrupt() {
  stamper_.beforeCommand();
  closeStretch();
  stamper_.afterWork();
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
  const bool resumes = (info.flags & VK_RENDERING_RESUMING_BIT) != 0;
  suspends_ = (info.flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  if (resumes || suspends_) device_.suspendsPasses = true;
  if (resumes) {
    resumePass();
  } else {
    openPass();
  }
  const VkRenderingFlags contents =
      info.flags & (VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT | kRenderingContentsInline);
  stamper_.setViews(
      contents == VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT ? 0 : countViews(info.viewMask));
}

void CommandBuffer::nextSubpass(bool inlineContents) {
  subpass_++;
  enterSubpass(inlineContents);
}

void CommandBuffer::endPass() {
  namePass();
  stamper_.setViews(suspends_ ? 0 : 1);
  if (suspends_) return;
  inPass_ = false;
  passEvent_ = std::nullopt;
  if (detail_ < Detail::kDispatch) return;
  stamper_.recording().end(Kind::kRenderPass, stamper_.now());
  stamper_.yield();
}

void CommandBuffer::execute(const VkCommandBuffer* secondaries, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    const CommandBuffer* secondary = commandBuffers.find(secondaries[i]);
    if (secondary == nullptr) continue;
    if (secondary->startsByResuming_) resumePass();
    // A timestamp can go before the first of them only, as they are one command.
    if (i == 0) interrupt();
    if (auto recording = secondary->contents()) stamper_.recording().execute(std::move(recording));
    passNames_.add(secondary->passNames_);
    if (secondary->startsByResuming_ || secondary->suspends_) {
      // The secondary began or ended the zones of the suspended pass.
      inPass_ = suspends_ = secondary->suspends_;
      inStretch_ = inPass_ && namesWork();
      stretchEvent_ = passEvent_ = std::nullopt;
      stamper_.setViews(inPass_ ? 0 : 1);
    }
  }
}

void CommandBuffer::beginLabel(const char* text) {
  if (detail_ < Detail::kDispatch) return;
  closeStretch();
  stamper_.recording().begin(Kind::kLabel, device_.names.internLabel(text), stamper_.beginning());
  stamper_.yield();
}

void CommandBuffer::endLabel() {
  if (detail_ < Detail::kDispatch) return;
  closeStretch();
  // Its beginning may be in another buffer, so the limit on this one is all that can be asked.
  stamper_.recording().end(Kind::kLabel, stamper_.beginning());
  stamper_.yield();
}

void CommandBuffer::beginZone(ZoneRecorder::Zone& zone, NameId name) {
  closeStretch();
  stamper_.excludeBarriers();
  const Stamp at = stamper_.beginning();
  stamper_.recording().begin(Kind::kZone, name, at, zone.id);
  stamper_.yield();
  zone.untimed = at.reason;
}

void CommandBuffer::endZone(const ZoneRecorder::Zone& zone) {
  closeStretch();
  stamper_.excludeBarriers();
  const Stamp at = zone.untimed == DropReason::kNone ? stamper_.now() : Stamp::untimed(zone.untimed);
  stamper_.recording().end(Kind::kZone, at, zone.id);
  stamper_.yield();
}

void CommandBuffer::openStretch() {
  const NameId name = device_.stretchName.get(device_.names, "between barriers");
  stretchEvent_ = stamper_.recording().begin(Kind::kBarrier, name, stamper_.beginning());
  stretchNames_.clear();
  inStretch_ = true;
}

void CommandBuffer::closeStretch() {
  if (!inStretch_ || inPass_) return;
  inStretch_ = false;
  Recording& recording = stamper_.recording();
  const DropReason untimed = stretchEvent_ ? recording.events()[*stretchEvent_].reason : DropReason::kNone;
  recording.end(Kind::kBarrier, untimed == DropReason::kNone ? stamper_.now() : Stamp::untimed(untimed));
  stamper_.yield();
  // At finer levels its children have the names.
  if (stretchEvent_ && !stretchNames_.empty())
    recording.rename(*stretchEvent_, device_.shaders.nameOf(stretchNames_));
  stretchEvent_ = std::nullopt;
}

void CommandBuffer::openPass() {
  stamper_.beforeCommand();
  if (namesWork() && !inStretch_) openStretch();
  if (detail_ >= Detail::kDispatch) {
    passEvent_ = stamper_.recording().begin(Kind::kRenderPass, Names::kOther, stamper_.beginning());
  }
  passNames_.clear();
  inPass_ = true;
}

void CommandBuffer::resumePass() {
  if (inPass_) return;
  stamper_.beforeResume();
  startsByResuming_ = inPass_ = true;
  inStretch_ = namesWork();
}

void CommandBuffer::enterSubpass(bool inlineContents) {
  stamper_.setViews(inlineContents && subpass_ < views_.size() ? views_[subpass_] : 0);
}

void CommandBuffer::namePass() {
  if (!namesWork()) return;
  const NameId name = passNames_.empty() ? device_.passName.get(device_.names, "render pass")
                                         : device_.shaders.nameOf(passNames_);
  if (passEvent_) stamper_.recording().rename(*passEvent_, name);
  if (detail_ == Detail::kBarrier) stretchNames_.add(name);
}

}  // namespace gpu_tracer::layer
