#include "core/session.h"

#include <algorithm>
#include <utility>

#include "core/containers.h"

namespace gpu_tracer {

Session::Session(Runtime& runtime, const Demand& demand, std::unique_ptr<ZoneRecorder> recorder,
                 std::shared_ptr<Device> owned)
    : runtime_(runtime), demand_(demand), recorder_(std::move(recorder)), owned_(std::move(owned)) {
  runtime_.demand(demand_);
}

std::string Session::openOutput(const std::string& path) {
  output_ = std::make_shared<TraceFile>(runtime_.stream(), demand_.scope, path);
  runtime_.addFile(output_);
  return output_->open(platform::AppendFile::Mode::kReplaceUnlessInUse);
}

uint32_t Session::internName(const char* text, size_t length, const char* file, uint32_t line,
                             const char* function) {
  return runtime_.names().internLabel({text, length}, {file, line, function});
}

void Session::setDetail(uint32_t detail) {
  demand_.detail = static_cast<Detail>(detail);
  runtime_.demand(demand_);
}

inline Session::Open& Session::addZone(uint32_t name) {
  if (zoneIdsLeft_ == 0) {
    zoneIdsLeft_ = 1024;
    nextZoneId_ = runtime_.newZoneIds(zoneIdsLeft_);
  }
  zoneIdsLeft_--;
  if (open_.size() - ended_ == kMaxOpenZones) {
    compact();
    open_.erase(open_.begin(), open_.begin() + kMaxOpenZones / 2);
  }
  Open& open = open_.emplace_back();
  open.zone.id = std::exchange(nextZoneId_, nextZoneId_ + 2);
  open.name = static_cast<NameId>(name);
  return open;
}

void Session::compact() {
  eraseIf(open_, [](const Open& open) { return open.ended; });
  ended_ = 0;
}

api::Status Session::beginZone(uint64_t commandBuffer, uint32_t name, uint32_t views, uint64_t queue,
                               uint64_t& zone) {
  Open& open = addZone(name);
  open.zone.commands = toHandle<VkCommandBuffer>(commandBuffer);
  open.zone.views = views;
  zone = open.zone.id;
  const api::Status status = recorder_->beginZone(open.zone, open.name, toHandle<VkQueue>(queue));
  if (status != api::Status::kOk) open_.pop_back();
  return status;
}

uint64_t Session::beginWindow(uint32_t name, uint64_t parent) {
  Open& open = addZone(name);
  open.firstSequence = runtime_.stream().beginWindow(demand_.scope, open.zone.id, parent, name);
  return open.zone.id;
}

api::Status Session::endZone(uint64_t zone, uint64_t commandBuffer) {
  auto open = open_.end();
  if (!open_.empty() && open_.back().zone.id == zone) {
    --open;
  } else {
    open = std::partition_point(open_.begin(), open_.end(),
                                [zone](const Open& each) { return each.zone.id < zone; });
    if (open == open_.end() || open->zone.id != zone) return api::Status::kUnknownZone;
  }
  if (open->ended) return api::Status::kUnknownZone;

  if (open->zone.commands == VK_NULL_HANDLE) {
    runtime_.stream().endWindow(demand_.scope, zone, open->firstSequence);
    runtime_.wakeCollector();
  } else {
    VkCommandBuffer commands =
        commandBuffer != 0 ? toHandle<VkCommandBuffer>(commandBuffer) : open->zone.commands;
    if (const api::Status status = recorder_->endZone(open->zone, commands); status != api::Status::kOk)
      return status;
  }
  if (open + 1 == open_.end()) {
    open_.pop_back();
  } else {
    open->ended = true;
    ended_++;
  }
  if (2 * ended_ > open_.size()) compact();
  return api::Status::kOk;
}

const api::OpenZone* Session::openZones(size_t& count) {
  compact();
  listed_.clear();
  for (const Open& open : open_) listed_.push_back({open.zone.id, open.name});
  count = listed_.size();
  return listed_.data();
}

api::Status Session::beforeSubmit(uint64_t queue, const uint64_t* commandBuffers, size_t count) {
  static_assert(sizeof(VkCommandBuffer) == sizeof *commandBuffers);
  const auto* buffers = reinterpret_cast<const VkCommandBuffer*>(commandBuffers);
  return recorder_->beforeSubmit(submit_, toHandle<VkQueue>(queue), buffers, count);
}

void Session::afterSubmit(bool submitted) { recorder_->afterSubmit(submit_, submitted); }

void Session::discard(uint64_t commandBuffer) {
  recorder_->discard(toHandle<VkCommandBuffer>(commandBuffer));
}

void Session::frame() {
  runtime_.stream().frame({0, false, id()});
  runtime_.wakeCollector();
}

void Session::warnInOutput(const char* text) {
  if (output_) output_->warn(text);
}

void* Session::port() {
  if (port_ == nullptr) port_ = &Port::open(runtime_, id(), *recorder_);
  return static_cast<GpuTracer*>(port_);
}

void Session::collect() {
  for (const auto& device : runtime_.devices(demand_.scope)) device->collect();
}

uint64_t Session::submitted() { return runtime_.stream().nextSequence(); }

api::Status Session::wait(uint64_t submitted, uint64_t timeoutNs, const std::atomic<bool>& cancel) {
  const uint64_t deadlineNs = platform::hostNs() + timeoutNs;
  api::Status worst = api::Status::kOk;
  for (const auto& device : runtime_.devices(demand_.scope)) {
    api::Status status = device->wait(submitted, deadlineNs, &cancel);
    if (status == api::Status::kDeviceLost) {
      const std::lock_guard lock(lossMutex_);
      if (!reportedLosses_.insert(device->topic().device).second) status = api::Status::kOk;
    }
    worst = std::max(worst, status);
  }
  if (output_) output_->flush();
  return worst;
}

uint64_t Session::pendingZones() {
  uint64_t zones = 0;
  for (const auto& device : runtime_.devices(demand_.scope)) zones += device->pendingZones();
  return zones;
}

void Session::close(bool deviceAlive) {
  if (std::exchange(closed_, true)) return;
  if (port_ != nullptr) port_->close();
  recorder_ = nullptr;
  // Objects that unfinished work still names are left to the device: destroying them would be invalid.
  if (owned_ && (owned_->close() || owned_->lost()) && deviceAlive) owned_->destroy();
  runtime_.stream().endSession(demand_.scope);
  runtime_.withdraw(id());
  if (output_) output_->close();
}

void Session::release() {
  close(false);
  delete this;
}

}  // namespace gpu_tracer
