#include "session/model_runs.h"

#include <algorithm>
#include <set>
#include <utility>

#include "platform/platform.h"
#include "trace/dispatch_labels.h"

namespace gpu_tracer {
namespace {

// Some hundred thousand dispatches. With their labels they still fit in one record.
constexpr size_t kMaxHeldBytes = 4 << 20;

}  // namespace

struct ModelRuns::Model {
  bool isProfiled = true;
  std::vector<std::shared_ptr<Run>> profiledRuns;
  std::map<std::vector<NameId>, std::vector<NameId>> labelsByKernels;
  std::string warning;
};

struct ModelRuns::Run {
  std::shared_ptr<Model> model;
  bool isProfiled = false;
  bool hasEnded = false;
  // It has all the labels that it will get.
  bool isSettled = false;
  size_t unfinishedSubmits = 0;
  // Those to which its own thread, and other threads, submitted while it lasted.
  std::set<uint32_t> queues;
  std::set<uint32_t> otherQueues;
  std::vector<NameId> kernels;
  std::vector<NameId> labels;
};

uint32_t ModelRuns::addModel() {
  hasHadModel_ = true;
  const std::lock_guard lock(mutex_);
  models_[++lastModel_] = std::make_shared<Model>();
  return lastModel_;
}

void ModelRuns::removeModel(uint32_t model) {
  endProfile(model, "");
  const std::lock_guard lock(mutex_);
  models_.erase(model);
}

void ModelRuns::beginRun(uint32_t model) {
  const std::lock_guard lock(mutex_);
  const auto found = models_.find(model);
  if (found == models_.end()) return;
  auto run = std::make_shared<Run>();
  run->model = found->second;
  run->isProfiled = run->model->isProfiled;
  if (run->isProfiled) run->model->profiledRuns.push_back(run);
  openRuns_[platform::threadId()] = std::move(run);
}

void ModelRuns::endRun() {
  const std::lock_guard lock(mutex_);
  const auto open = openRuns_.extract(platform::threadId());
  if (open.empty()) return;
  open.mapped()->hasEnded = true;
  settleIfWhole(*open.mapped());
  publishSettled();
}

ModelRuns::Run* ModelRuns::profiledRun(uint32_t model, size_t run) {
  const auto found = models_.find(model);
  if (found == models_.end() || run >= found->second->profiledRuns.size()) return nullptr;
  return found->second->profiledRuns[run].get();
}

size_t ModelRuns::kernelsOf(uint32_t model, size_t run, uint32_t* into, size_t capacity) {
  const std::lock_guard lock(mutex_);
  const Run* const found = profiledRun(model, run);
  if (found == nullptr) return 0;
  std::copy_n(found->kernels.begin(), std::min(capacity, found->kernels.size()), into);
  return found->kernels.size();
}

void ModelRuns::labelRun(uint32_t model, size_t run, const uint32_t* labels, size_t count, bool repeats) {
  const std::lock_guard lock(mutex_);
  Run* const found = profiledRun(model, run);
  if (found == nullptr || count != found->kernels.size()) return;
  const std::vector<NameId> names(labels, labels + count);
  if (!found->isSettled) found->labels = names;
  if (repeats) found->model->labelsByKernels[found->kernels] = names;
}

void ModelRuns::endProfile(uint32_t model, const char* warning) {
  const std::lock_guard lock(mutex_);
  const auto found = models_.find(model);
  if (found == models_.end() || !std::exchange(found->second->isProfiled, false)) return;
  found->second->warning = warning;
  for (const auto& run : std::exchange(found->second->profiledRuns, {})) settleIfWhole(*run);
  publishSettled();
}

std::shared_ptr<ModelRuns::Run> ModelRuns::noteSubmit(uint32_t queue) {
  if (!hasHadModel_.load(std::memory_order_relaxed)) return nullptr;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Run> own;
  for (const auto& [thread, run] : openRuns_) {
    const bool isOwn = thread == platform::threadId();
    if (isOwn) own = run;
    (isOwn ? run->queues : run->otherQueues).insert(queue);
  }
  if (own) own->unfinishedSubmits++;
  return own;
}

void ModelRuns::publish(const std::shared_ptr<Run>& run, const Origin& origin, uint32_t queue,
                        uint64_t sequence, uint64_t submitNs, const Bytes& records, uint32_t zones) {
  if (!run && !hasHadModel_.load(std::memory_order_relaxed))
    return bus_.publishSubmissions(origin, submitNs, records, zones);
  const std::lock_guard lock(mutex_);
  if (!run && held_.count(queue) == 0) return bus_.publishSubmissions(origin, submitNs, records, zones);
  Held& held = held_[queue].emplace_back(Held{run, 0, 0, origin, sequence, submitNs, records, zones});
  heldBytes_ += records.size();
  if (run) {
    held.firstDispatch = run->kernels.size();
    listDispatches(records, names_, run->kernels);
    held.dispatches = run->kernels.size() - held.firstDispatch;
    run->unfinishedSubmits--;
    settleIfWhole(*run);
  }
  publishSettled(heldBytes_ > kMaxHeldBytes ? UINT64_MAX : 0);
}

void ModelRuns::release(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  publishSettled(sequence);
}

void ModelRuns::releaseDevice(uint32_t device) {
  const std::lock_guard lock(mutex_);
  publishSettled(0, device);
}

void ModelRuns::settleIfWhole(Run& run) {
  const Model& model = *run.model;
  if (run.isSettled || !run.hasEnded || run.unfinishedSubmits > 0 || model.isProfiled) return;
  run.isSettled = true;
  if (run.kernels.empty()) return;
  const auto isShared = [&run](uint32_t queue) { return run.otherQueues.count(queue) > 0; };
  if (std::any_of(run.queues.begin(), run.queues.end(), isShared)) {
    run.labels.clear();
    return bus_.warnOnce("Some runs of a model have no labels, because another thread used its device too.");
  }
  const auto known = run.isProfiled ? model.labelsByKernels.end() : model.labelsByKernels.find(run.kernels);
  if (known != model.labelsByKernels.end()) run.labels = known->second;
  if (run.labels.size() == run.kernels.size()) return;
  run.labels.clear();
  if (!model.warning.empty()) bus_.warnOnce(model.warning);
}

void ModelRuns::publishSettled(uint64_t releasedBefore, uint32_t releasedDevice) {
  for (auto queue = held_.begin(); queue != held_.end();) {
    std::deque<Held>& waiting = queue->second;
    for (; !waiting.empty(); waiting.pop_front()) {
      Held& held = waiting.front();
      if (held.dispatches > 0 && !held.run->isSettled) {
        if (held.sequence >= releasedBefore && held.origin.device != releasedDevice) break;
        held.run->isSettled = true;
        held.run->labels.clear();
        bus_.warnOnce(
            "Some runs of a model have no labels, because their zones could wait no longer for them: another "
            "thread used a tracer, a thread or a device ended, or there were too many.");
      }
      heldBytes_ -= held.records.size();
      if (held.dispatches > 0 && !held.run->labels.empty()) {
        const NameId* const labels = &held.run->labels[held.firstDispatch];
        held.records = labelDispatches(held.records, labels, held.dispatches, held.zones);
      }
      bus_.publishSubmissions(held.origin, held.submitNs, held.records, held.zones);
    }
    queue = waiting.empty() ? held_.erase(queue) : std::next(queue);
  }
}

}  // namespace gpu_tracer
