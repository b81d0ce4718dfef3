#include "session/session.h"

#include <algorithm>
#include <utility>

#include "util/containers.h"

namespace gpu_tracer {

Session::Session(ProcessState& process, const TraceRequest& request, std::unique_ptr<SourceConnection> source)
    : process_(process), request_(request), source_(std::move(source)) {
  process_.setRequest(request_);
}

std::string Session::openOutput(const std::string& path, std::string_view paths) {
  output_ = std::make_shared<TraceFile>(process_.bus(), request_.scope, path, FileForm(paths, 0));
  process_.addFile(output_);
  return output_->open(platform::AppendFile::Mode::kReplaceUnlessInUse);
}

uint32_t Session::internName(const char* text, size_t length, const char* file, uint32_t line,
                             const char* function) {
  return process_.names().internLabel({text, length}, {file, line, function});
}

void Session::setDetail(uint32_t detail) {
  request_.detail = static_cast<Detail>(detail);
  process_.setRequest(request_);
}

inline Session::Open& Session::addZone(uint32_t name) {
  if (zoneIdsLeft_ == 0) {
    zoneIdsLeft_ = 1024;
    nextZoneId_ = process_.newZoneIds(zoneIdsLeft_);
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
  open.zone.commandBuffer = commandBuffer;
  open.zone.views = views;
  zone = open.zone.id;
  const api::Status status = source_->beginZone(open.zone, open.name, queue);
  if (status != api::Status::kOk) open_.pop_back();
  return status;
}

uint64_t Session::beginWindow(uint32_t name, uint64_t parent, bool isScoped) {
  Open& open = addZone(name);
  open.firstSequence = process_.bus().beginWindow(request_.scope, open.zone.id, parent, name, isScoped);
  return open.zone.id;
}

void Session::setSubmitter(uint64_t submitter) { process_.bus().setSubmitter(request_.scope, submitter); }

inline std::vector<Session::Open>::iterator Session::findOpen(uint64_t zone) {
  const auto isEarlier = [zone](const Open& each) { return each.zone.id < zone; };
  const bool isLast = !open_.empty() && open_.back().zone.id == zone;
  const auto open = isLast ? open_.end() - 1 : std::partition_point(open_.begin(), open_.end(), isEarlier);
  return open != open_.end() && open->zone.id == zone && !open->ended ? open : open_.end();
}

void Session::noteEncodedWork(uint64_t window) {
  if (const auto open = findOpen(window); open != open_.end()) open->encodedWork = true;
}

api::Status Session::endZone(uint64_t zone, uint64_t commandBuffer) {
  const auto open = findOpen(zone);
  if (open == open_.end()) return api::Status::kUnknownZone;

  if (open->zone.commandBuffer == 0) {
    process_.bus().endWindow(request_.scope, zone, open->firstSequence, open->encodedWork);
    process_.wakeCollector();
  } else {
    const uint64_t endsIn = commandBuffer != 0 ? commandBuffer : open->zone.commandBuffer;
    if (const api::Status status = source_->endZone(open->zone, endsIn); status != api::Status::kOk)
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
  return source_->beforeSubmit(queue, commandBuffers, count);
}

void Session::afterSubmit(bool submitted) { source_->afterSubmit(submitted); }

void Session::discard(uint64_t commandBuffer) { source_->discard(commandBuffer); }

void Session::frame() {
  process_.bus().markFrame({0, false, id()}, FrameSource::kProgram);
  process_.wakeCollector();
}

void Session::warnInOutput(const char* text) {
  if (output_) output_->warn(text);
}

void* Session::nativeHandle() { return source_->nativeHandle(id()); }

void Session::collect() {
  for (const auto& device : process_.devices(request_.scope)) device->collect();
}

uint64_t Session::submitted() { return process_.bus().nextSequence(); }

api::Status Session::wait(uint64_t submitted, uint64_t timeoutNs, const std::atomic<bool>& cancel) {
  const uint64_t deadlineNs = platform::hostNs() + timeoutNs;
  api::Status worst = api::Status::kOk;
  for (const auto& device : process_.devices(request_.scope)) {
    api::Status status = device->wait(submitted, deadlineNs, &cancel);
    if (status == api::Status::kDeviceLost) {
      const std::lock_guard lock(lossMutex_);
      if (!reportedLosses_.insert(device->origin().device).second) status = api::Status::kOk;
    }
    worst = std::max(worst, status);
  }
  if (request_.scope.device == 0) process_.modelRuns().release(submitted);
  if (output_) output_->flush();
  return worst;
}

uint64_t Session::pendingZones() {
  uint64_t zones = 0;
  for (const auto& device : process_.devices(request_.scope)) zones += device->pendingZones();
  return zones;
}

void Session::close(bool deviceAlive) {
  if (std::exchange(closed_, true)) return;
  source_->close(deviceAlive);
  source_ = nullptr;
  if (request_.scope.device == 0) process_.modelRuns().release();
  process_.bus().endSession(request_.scope);
  process_.removeRequest(id());
  if (output_) output_->close();
}

void Session::release() {
  close(false);
  delete this;
}

}  // namespace gpu_tracer
