#pragma once

#include <optional>

#include "core/zone_recorder.h"
#include "layer/stamper.h"

namespace gpu_tracer::layer {

// Turns what the program records into zones: label > stretch between barriers > dispatch, copy or pass >
// draw. A method that takes `command` calls it once, to record the program's own command in its place.
//
// Owned by the registry. One thread at a time, as Vulkan demands of the buffer.
class CommandBuffer {
 public:
  CommandBuffer(LayerDevice& device, VkCommandBuffer handle, const CommandPool& pool, bool secondary)
      : device_(device), stamper_(device, handle), pool_(pool), secondary_(secondary) {}

  LayerDevice& device() const { return device_; }
  bool isRecording() const { return isRecording_; }
  // Null if it holds nothing of ours.
  std::shared_ptr<Recording> contents() const;

  // Both may record a timestamp, so they come while the driver's buffer is recording.
  void begin(const VkCommandBufferBeginInfo& info);
  void end();
  void reset();

  // Whether the names of pipelines are wanted.
  bool namesWork() const { return detail_ >= Detail::kBarrier; }
  void bind(VkPipelineBindPoint point, NameId name);

  template <typename Command>
  void dispatch(uint64_t groups, Command command) {
    work(Kind::kDispatch, computeName_, groups, command);
  }
  template <typename Command>
  void copy(LazyName& name, const char* text, Command command) {
    work(Kind::kCopy, namesWork() ? name.get(device_.names, text) : Names::kOther, 0, command);
  }
  template <typename Command>
  void draw(Command command) {
    if (namesWork()) passNames_.add(graphicsName_);
    timed(detail_ >= Detail::kDraw, Kind::kDraw, graphicsName_, 0, command);
  }

  // These come before the program's command.
  void barrier();
  // A wait for an event, or a chore such as resetting queries: its time belongs to no neighbour.
  void interrupt();
  void beginPass(const SubpassViews* views, bool inlineContents);
  void beginRendering(const VkRenderingInfo& info);
  void execute(const VkCommandBuffer* secondaries, uint32_t count);
  void beginLabel(const char* text);
  void endLabel();
  // And these after it.
  void nextSubpass(bool inlineContents);
  void endPass();

  // The program's own.
  void beginZone(ZoneRecorder::Zone& zone, NameId name);
  void endZone(const ZoneRecorder::Zone& zone);

 private:
  template <typename Command>
  void work(Kind kind, NameId name, uint64_t groups, Command command) {
    stamper_.beforeCommand();
    if (namesWork()) joinStretch(name);
    timed(detail_ >= Detail::kDispatch, kind, name, groups, command);
  }

  template <typename Command>
  void timed(bool wanted, Kind kind, NameId name, uint64_t groups, Command command) {
    Stamp begun;
    if (wanted) stamper_.recording().begin(kind, name, begun = stamper_.beginning(), groups);
    command();
    stamper_.afterWork();
    if (!wanted) return;
    stamper_.recording().end(kind, begun.timed() ? stamper_.now() : begun);
    stamper_.yield();
  }

  void joinStretch(NameId name) {
    if (!inStretch_) openStretch();
    if (detail_ == Detail::kBarrier) stretchNames_.add(name);
  }
  void openStretch();
  // Does nothing inside a render pass, which is one piece of work.
  void closeStretch();
  void openPass();
  void resumePass();
  void enterSubpass(bool inlineContents);
  void namePass();

  LayerDevice& device_;
  Stamper stamper_;
  const CommandPool& pool_;
  const bool secondary_;
  // Fixed for a whole recording.
  Detail detail_ = Detail::kZones;
  bool isRecording_ = false;
  NameId computeName_ = Names::kOther;
  NameId graphicsName_ = Names::kOther;

  bool inStretch_ = false;
  // The events that begin the stretch and the pass, unless they began in another buffer.
  std::optional<size_t> stretchEvent_;
  std::optional<size_t> passEvent_;
  NameList stretchNames_;
  NameList passNames_;

  // Also while the pass is suspended.
  bool inPass_ = false;
  // The current part of the pass ends by suspending it.
  bool suspends_ = false;
  bool startsByResuming_ = false;
  SubpassViews views_;
  uint32_t subpass_ = 0;
};

}  // namespace gpu_tracer::layer
