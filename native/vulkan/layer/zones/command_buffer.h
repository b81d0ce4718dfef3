#pragma once

#include <optional>

#include "vulkan/layer/hooks/hook_timer.h"
#include "vulkan/layer/hooks/recording_timer.h"
#include "vulkan/layer/kernels/bound_shaders.h"
#include "vulkan/layer/objects.h"
#include "vulkan/layer/zones/copy_sizes.h"
#include "vulkan/layer/zones/overlap_finder.h"
#include "vulkan/layer/zones/split_names.h"
#include "vulkan/layer/zones/timestamp_placer.h"
#include "vulkan/layer/zones/webgpu_markers.h"
#include "vulkan/zone_recorder.h"

namespace gpu_tracer::layer {

// Turns what the program records into zones. From the outside in, they nest as: label, barrier zone (the work
// between two barriers), dispatch or copy or render pass, draw. The hooks call it like this:
//
//   buffer.begin(info);                        // vkBeginCommandBuffer
//   work = buffer.beginWork(kind, name);       // vkCmdDispatch, before the driver's function
//   buffer.endWork(work);                      // and after it
//   buffer.barrier();                          // vkCmdPipelineBarrier
//   buffer.end();                              // vkEndCommandBuffer
//   recording = buffer.contents();             // vkQueueSubmit
//
// Owned by the HandleMap `commandBuffers`. One thread at a time, as Vulkan demands of the buffer.
class CommandBuffer {
 public:
  // A zone around one command, between beginWork() or beginDraw() and endWork().
  struct Work {
    Kind kind;
    // The detail asks for a zone of this kind.
    bool wanted;
    Timestamp begun;
  };

  CommandBuffer(LayerDevice& device, VkCommandBuffer handle, const CommandPool& pool, bool secondary)
      : device_(device),
        sampler_(device.traced->sampler()),
        placer_(*device.traced, handle, pool.family),
        pool_(pool),
        secondary_(secondary),
        random_(platform::hostNs()),
        timer_(random_.next()),
        recordingTimer_(device) {}

  LayerDevice& device() const { return device_; }
  bool isRecording() const { return isRecording_; }
  HookTimer& timer() { return timer_; }
  RecordingTimer& recordingTimer() { return recordingTimer_; }

  // The next four are what a submit must know of a recorded buffer.
  //
  // Returns null if the buffer holds no events.
  std::shared_ptr<Recording> contents() const;
  bool hasDeferredTimestamp() const { return placer_.hasDeferredTimestamp(); }
  // Whether a render pass is suspended after this buffer, given whether one was before it.
  bool leavesPassSuspended(bool before) const { return startsByResuming_ || inPass_ ? inPass_ : before; }
  const std::vector<NamePart>& nameParts() const { return nameParts_; }

  // begin() and end() may record a timestamp, so call them while the driver's buffer is in the recording
  // state.
  void begin(const VkCommandBufferBeginInfo& info);
  void end();
  void reset();

  // Whether the names of pipelines are wanted.
  bool namesWork() const { return detail_ >= Detail::kBarrier; }
  // Whether each dispatch and copy gets a zone.
  bool timesWork() const { return detail_ >= Detail::kDispatch; }
  bool inPass() const { return inPass_; }
  BoundShaders& bound() { return bound_; }

  // Call these before passing the program's command on to the driver.
  [[gnu::always_inline]] Work beginWork(Kind kind, NameId name, uint64_t groups = 0) {
    placer_.beforeAction();
    if (namesWork()) joinBarrierZone(name);
    return beginZoneOf(kind, detail_ >= Detail::kDispatch, name, groups);
  }
  Work beginCopy(NameId name, CopySize size);
  Work beginDraw(NameId name) {
    if (namesWork()) passNames_.add(name, device_.names);
    return beginZoneOf(Kind::kDraw, detail_ >= Detail::kDraw, name, 0);
  }
  void barrier();
  // For a wait on an event, or a command such as a query reset. Its time counts towards neither neighbouring
  // zone.
  void housekeeping();
  // The same, for a command that is newer than the layer's table.
  void unknownCommand();
  void endQuery();
  void beginPass(const SubpassViews* views, bool inlineContents);
  void beginRendering(const VkRenderingInfo& info);
  void beginPerTileExecution() { placer_.moveTo(Place::kForbidden); }
  void enterSecondary(const CommandBuffer& secondary);
  void beginLabel(const char* text);
  void beginLabel(NameId name);
  void endLabel();

  // Call these after passing the program's command on.
  [[gnu::always_inline]] void endWork(const Work& work) {
    placer_.afterWork();
    if (work.wanted) placer_.recording().end(work.kind, work.begun.timed() ? placer_.now() : work.begun);
  }
  void nextSubpass(bool inlineContents);
  void endPerTileExecution() { enterSubpass(true); }
  void endPass();
  // Only for a secondary buffer that has a deferred timestamp.
  void leaveSecondary() { placer_.timestampAfterSecondary(); }

  // For the zones that the program begins itself.
  // With an `owner` it is no zone of its own, but says in which windows the work inside was encoded.
  void beginZone(CommandZone& zone, NameId name, std::optional<uint64_t> owner = {});
  void endZone(const CommandZone& zone);
  // A zone's options say that the buffer is for this queue.
  void noteQueue(const LayerQueue& queue);

  // For WebGpuMarkers.
  void applyMarker(const char* text) { markers_.apply(*this, text); }
  // The work from now on was launched from this stack; 0 for none.
  void setStack(uint32_t stack) { stack_ = stack; }
  // Names the open render pass, which is otherwise named after its pipelines.
  void setPassLabel(NameId name) { passLabel_ = name; }

 private:
  using Place = TimestampPlacer::Place;

  [[gnu::always_inline]] Work beginZoneOf(Kind kind, bool wanted, NameId name, uint64_t groups) {
    if (!wanted) return {kind, false, {}};
    const Timestamp begun = beginningOfWork(name, groups);
    addStack();
    placer_.recording().begin(kind, name, begun, groups);
    return {kind, true, begun};
  }
  // The timestamps of automatic zones, which a buffer gets only if it was chosen to be timed in detail.
  Timestamp beginningIfChosen() { return chosen_ ? placer_.beginning() : placer_.notSampled(); }
  Timestamp nowIfChosen() { return chosen_ ? placer_.now() : placer_.notSampled(); }
  Timestamp beginningOfWork(NameId name, uint64_t shape) {
    if (!chosen_ && !sampler_.isRare(name, shape)) return placer_.notSampled();
    if (!chosen_) placer_.recording().noteRareWork();
    return placer_.beginning();
  }
  void addStack() {
    if (stack_ != 0) placer_.recording().addAttribute(AttributeKey::kStack, stack_);
  }

  void joinBarrierZone(NameId name) {
    if (!inBarrierZone_ && !inPass_) openBarrierZone();
    if (detail_ == Detail::kBarrier) barrierZoneNames_.add(name, device_.names);
    if (detail_ >= Detail::kDispatch && barrierZoneEvent_ && !inPass_)
      overlaps_.addWork(placer_.recording(), *barrierZoneEvent_);
  }
  void openBarrierZone();
  // Does nothing inside a render pass, which is one piece of work.
  void closeBarrierZone();
  void continuePass(const VkCommandBufferInheritanceInfo& inherited);
  void openPass();
  void resumePass();
  void enterSubpass(bool inlineContents);
  void namePass();
  // For a render pass or a barrier zone that continues in other buffers: adds this buffer's part of its name.
  void notePartOfPass();
  void notePartOfBarrierZone();

  LayerDevice& device_;
  DetailSampler& sampler_;
  TimestampPlacer placer_;
  const CommandPool& pool_;
  const bool secondary_;
  // Fixed for a whole recording.
  Detail detail_ = Detail::kZones;
  bool chosen_ = true;
  bool isRecording_ = false;
  Random random_;
  HookTimer timer_;
  RecordingTimer recordingTimer_;
  OverlapFinder overlaps_;
  BoundShaders bound_;
  WebGpuMarkers markers_;
  uint32_t stack_ = 0;
  std::optional<NameId> passLabel_;

  bool inBarrierZone_ = false;
  // The events that begin the open barrier zone and the open pass, unless they began in another buffer.
  std::optional<size_t> barrierZoneEvent_;
  std::optional<size_t> passEvent_;
  NameList barrierZoneNames_;
  NameList passNames_;
  std::vector<NamePart> nameParts_;

  // It stays true while the pass is suspended.
  bool inPass_ = false;
  bool passBeganHere_ = false;
  // It is a secondary that lies wholly inside its primary's pass.
  bool continuesPass_ = false;
  // The current part of the pass ends by suspending it.
  bool suspends_ = false;
  bool startsByResuming_ = false;
  SubpassViews views_;
  uint32_t subpass_ = 0;
};

}  // namespace gpu_tracer::layer
