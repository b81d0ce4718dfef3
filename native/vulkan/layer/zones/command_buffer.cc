#include "vulkan/layer/zones/command_buffer.h"

#include <utility>

#include "session/process_state.h"
#include "util/text.h"

namespace gpu_tracer::layer {
namespace {

// A simultaneous-use buffer cannot reset queries inside a render pass, so it resets this many before each
// pass: the first number at the detail `draw`, the second at the others.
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
  placer_.start({simultaneous ? pool_.untimedReasonIfSimultaneous : pool_.untimedReason, simultaneous},
                startsAnywhere ? Place::kUnknown : Place::kOutsidePass);
  detail_ = device_.traced->detail();
  const bool mayBeReused = (info.flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) == 0;
  const Sampling sampling = detail_ >= Detail::kDispatch ? sampler_.choose(random_, mayBeReused) : Sampling{};
  placer_.recording().setSampling(sampling);
  chosen_ = sampling.chosen;
  overlaps_.clear();
  // A simultaneous-use buffer may run twice in one submit, and its own timestamps could time only one of the
  // two.
  if (detail_ >= Detail::kSubmit && !secondary_ && !simultaneous && device_.enclosesBuffers)
    placer_.enclose();

  isRecording_ = true;
  inPass_ = continuesPass_;
  inBarrierZone_ = passBeganHere_ = suspends_ = startsByResuming_ = false;
  barrierZoneEvent_ = passEvent_ = std::nullopt;
  bound_ = {};
  markers_.clear();
  stack_ = 0;
  passLabel_.reset();
  barrierZoneNames_.clear();
  passNames_.clear();
  nameParts_.clear();
  if (continuesPass_) continuePass(*info.pInheritanceInfo);
}

void CommandBuffer::end() {
  markers_.finish(*this);
  closeBarrierZone();
  if (inPass_ && !continuesPass_) {
    notePartOfPass();
    notePartOfBarrierZone();
  }
  overlaps_.separate(placer_.recording());
  placer_.finish();
  device_.traced->process().addHostNs(timer_.take());
  isRecording_ = false;
}

void CommandBuffer::reset() {
  placer_.discard();
  isRecording_ = false;
}

CommandBuffer::Work CommandBuffer::beginCopy(NameId name, CopySize size) {
  placer_.beforeAction();
  if (namesWork()) joinBarrierZone(name);
  if (!timesWork()) return {Kind::kCopy, false, {}};
  const Timestamp begun = beginningOfWork(name, size.bytes);
  Recording& recording = placer_.recording();
  addStack();
  if (size.bytes != 0) recording.addAttribute(AttributeKey::kBytes, size.bytes);
  if (size.direction != Activity::kOther)
    recording.addAttribute(AttributeKey::kActivity, static_cast<uint8_t>(size.direction));
  recording.begin(Kind::kCopy, name, begun);
  return {Kind::kCopy, true, begun};
}

void CommandBuffer::barrier() {
  placer_.beforeAction();
  closeBarrierZone();
  overlaps_.separate(placer_.recording());
  placer_.afterBarrier();
}

void CommandBuffer::housekeeping() {
  placer_.beforeAction();
  closeBarrierZone();
  placer_.afterWork();
}

void CommandBuffer::unknownCommand() {
  placer_.beforeUnknownCommand();
  closeBarrierZone();
  placer_.afterWork();
}

// A performance query may have to be the first and the last command of its buffer. So after one ends, only a
// further action proves that a timestamp is allowed, just as at the start of a buffer.
void CommandBuffer::endQuery() {
  if (!device_.hasPerformanceQueries || inPass_) return;
  closeBarrierZone();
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
  if (detail_ >= Detail::kDispatch) placer_.recording().end(Kind::kRenderPass, nowIfChosen());
}

// One vkCmdExecuteCommands may run several secondaries, and a timestamp that is recorded here lands before
// all of them. That is right, because one is recorded only up to the first secondary that has work. After
// that the barrier zone is closed and the place is known.
void CommandBuffer::enterSecondary(const CommandBuffer& secondary) {
  using FirstCommand = TimestampPlacer::FirstCommand;
  const FirstCommand first = secondary.placer_.firstCommand();
  std::shared_ptr<Recording> recording = secondary.contents();
  overlaps_.separate(placer_.recording());
  if (first == FirstCommand::kAction) housekeeping();
  if (first == FirstCommand::kUnknown) unknownCommand();
  if (secondary.startsByResuming_) resumePass();
  if (recording) {
    closeBarrierZone();
    placer_.recording().execute(std::move(recording));
  }

  if (secondary.continuesPass_) return passNames_.add(secondary.passNames_);
  if (secondary.startsByResuming_) {
    notePartOfPass();
    notePartOfBarrierZone();
  }
  nameParts_.insert(nameParts_.end(), secondary.nameParts_.begin(), secondary.nameParts_.end());
  if (!secondary.startsByResuming_ && !secondary.inPass_) return;
  // The secondary goes on with a suspended pass, or leaves one suspended.
  inPass_ = secondary.inPass_;
  inBarrierZone_ = inPass_ && namesWork();
  passBeganHere_ = false;
  placer_.moveTo(inPass_ ? Place::kForbidden : Place::kOutsidePass);
}

void CommandBuffer::beginLabel(const char* text) {
  if (device_.hasRequestedLabels) placer_.recording().noteRequestedLabel();
  if (detail_ < Detail::kDispatch) return;
  closeBarrierZone();
  placer_.recording().beginLabel(cutText(text, Names::kMaxNameBytes), beginningIfChosen());
}

void CommandBuffer::beginLabel(NameId name) {
  if (detail_ < Detail::kDispatch) return;
  closeBarrierZone();
  placer_.recording().begin(Kind::kLabel, name, beginningIfChosen());
}

void CommandBuffer::endLabel() {
  if (detail_ < Detail::kDispatch) return;
  closeBarrierZone();
  // The label may have begun in another buffer, so whether its begin was timed is unknown. Only this buffer's
  // limit can be checked.
  Recording& recording = placer_.recording();
  recording.end(Kind::kLabel, recording.full() ? Timestamp::untimed(DropReason::kLimit) : nowIfChosen());
}

void CommandBuffer::beginZone(CommandZone& zone, NameId name, std::optional<uint64_t> owner) {
  device_.traced->noteZoneInBuffer();
  closeBarrierZone();
  placer_.excludeBarriers();
  const Timestamp at = placer_.beginning();
  if (owner) placer_.recording().addAttribute(AttributeKey::kEncodedWork, 1);
  if (owner && *owner != 0) placer_.recording().addAttribute(AttributeKey::kOwner, *owner);
  placer_.recording().begin(Kind::kZone, name, at, zone.id);
  zone.untimed = at.reason;
}

void CommandBuffer::endZone(const CommandZone& zone) {
  closeBarrierZone();
  placer_.excludeBarriers();
  const Timestamp at = zone.untimed == DropReason::kNone ? placer_.now() : Timestamp::untimed(zone.untimed);
  placer_.recording().end(Kind::kZone, at, zone.id);
}

void CommandBuffer::noteQueue(const LayerQueue& queue) {
  // The layer does not depend on the option, so a queue that cannot be this buffer's is ignored.
  if (&queue.device == &device_ && queue.traced.familyIndex() == pool_.family)
    placer_.recording().useQueuePools(queue.traced.pools());
}

void CommandBuffer::openBarrierZone() {
  const NameId name = device_.barrierZoneName.get(device_.names, "between barriers");
  barrierZoneEvent_ = placer_.recording().begin(Kind::kBarrier, name, beginningIfChosen());
  barrierZoneNames_.clear();
  inBarrierZone_ = true;
}

void CommandBuffer::closeBarrierZone() {
  if (!inBarrierZone_ || inPass_) return;
  inBarrierZone_ = false;
  Recording& recording = placer_.recording();
  const DropReason untimed =
      barrierZoneEvent_ ? recording.events()[*barrierZoneEvent_].reason : DropReason::kNone;
  recording.end(Kind::kBarrier, untimed == DropReason::kNone ? nowIfChosen() : Timestamp::untimed(untimed));
  if (!barrierZoneEvent_) return notePartOfBarrierZone();
  // At the detail `barrier` it is named after its work. At finer ones the list is empty, and the zones inside
  // have the names.
  if (!barrierZoneNames_.empty())
    recording.rename(*barrierZoneEvent_, device_.shaders.nameOf(barrierZoneNames_));
  barrierZoneEvent_ = std::nullopt;
  barrierZoneNames_.clear();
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
  overlaps_.separate(placer_.recording());
  placer_.prepareQueries(detail_ >= Detail::kDraw ? kQueriesForDraws : kQueriesForLabels);
  if (namesWork() && !inBarrierZone_) openBarrierZone();
  if (detail_ >= Detail::kDispatch) {
    const NameId name = device_.passName.get(device_.names, "render pass");
    const Timestamp begun = beginningIfChosen();
    addStack();
    passEvent_ = placer_.recording().begin(Kind::kRenderPass, name, begun);
  }
  inPass_ = passBeganHere_ = true;
}

void CommandBuffer::resumePass() {
  if (inPass_) return;
  placer_.beforeResume();
  startsByResuming_ = inPass_ = true;
  inBarrierZone_ = namesWork();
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
  const std::optional<NameId> label = std::exchange(passLabel_, std::nullopt);
  NameId name = label.value_or(Names::kOther);
  if (!label)
    name = passNames_.empty() ? device_.passName.get(device_.names, "render pass")
                              : device_.shaders.nameOf(passNames_);
  if (passEvent_) placer_.recording().rename(*passEvent_, name);
  if (detail_ == Detail::kBarrier) barrierZoneNames_.add(name, device_.names);
  passEvent_ = std::nullopt;
  passNames_.clear();
}

void CommandBuffer::notePartOfPass() {
  if (detail_ == Detail::kBarrier) barrierZoneNames_.add(passNames_);
  if (detail_ >= Detail::kDispatch)
    nameParts_.push_back({Kind::kRenderPass, &placer_.recording(), passEvent_, passNames_});
  passEvent_ = std::nullopt;
  passNames_.clear();
}

void CommandBuffer::notePartOfBarrierZone() {
  if (detail_ == Detail::kBarrier)
    nameParts_.push_back({Kind::kBarrier, &placer_.recording(), barrierZoneEvent_, barrierZoneNames_});
  barrierZoneEvent_ = std::nullopt;
  barrierZoneNames_.clear();
}

}  // namespace gpu_tracer::layer
