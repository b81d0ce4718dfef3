#include "counters/sampler.h"

#include "counters/counter_reader.h"
#include "platform/platform.h"

namespace gpu_tracer::counters {
namespace {

// Long enough for NVML to start, which a short program may still be waiting for when it ends.
constexpr std::chrono::seconds kSampleTimeout{2};

}  // namespace

void Sampler::configure(const Origin& device, const std::function<GpuIdentity()>& identify, uint32_t metrics,
                        uint64_t intervalNs) {
  const std::lock_guard lock(mutex_);
  const uint32_t id = device.device;
  if (metrics == 0 && watched_.count(id) == 0) return;
  Watched& watched = watched_[id];
  if (watched.metrics == metrics && watched.intervalNs == intervalNs) return;
  if (!watched.reader) watched.reader = std::make_shared<CounterReader>(id, identify());
  watched = {device, watched.reader, metrics, intervalNs};
  asked_++;
  changed_.notify_all();
  if (started_) return;
  std::thread thread = platform::startThread("gpu-counters", [this] { loop(); });
  started_ = thread.joinable();
  if (started_) thread.detach();
}

void Sampler::forget(uint32_t device) {
  const std::lock_guard lock(mutex_);
  watched_.erase(device);
  changed_.notify_all();
}

void Sampler::sampleNow() {
  std::unique_lock lock(mutex_);
  if (!started_ || intervalNs() == 0 || answered_ < abandoned_) return;
  const uint64_t round = ++asked_;
  changed_.notify_all();
  if (changed_.wait_for(lock, kSampleTimeout, [&] { return answered_ >= round; })) return;
  abandoned_ = round;
  bus_.warn({},
            "The GPU's driver has stopped answering for its counters, so their last samples are missing.");
}

void Sampler::loop() {
  std::unique_lock lock(mutex_);
  while (!watched_.empty()) {
    const auto start = std::chrono::steady_clock::now();
    const uint64_t round = asked_;
    for (auto next = watched_.begin(); next != watched_.end();) {
      const uint32_t device = next->first;
      sample(device, lock);
      next = watched_.upper_bound(device);
    }
    lock.unlock();
    published_();
    lock.lock();
    answered_ = round;
    changed_.notify_all();

    const auto isAsked = [&] { return asked_ > round || watched_.empty(); };
    if (const uint64_t interval = intervalNs(); interval > 0) {
      changed_.wait_until(lock, start + std::chrono::nanoseconds(interval), isAsked);
    } else {
      changed_.wait(lock, isAsked);
    }
  }
  started_ = false;
  answered_ = asked_;
  changed_.notify_all();
}

void Sampler::sample(uint32_t device, std::unique_lock<std::mutex>& lock) {
  const Watched watched = watched_.at(device);
  if (watched.metrics == 0) return;
  lock.unlock();
  const CounterReader::Records records = watched.reader->read(watched.metrics);
  lock.lock();
  if (watched_.count(device) == 0) return;
  if (!records.definitions.empty()) bus_.define(watched.origin, records.definitions);
  bus_.publishAt(watched.origin, platform::hostNs(), records.samples);
  for (const std::string& warning : records.warnings) bus_.warn(watched.origin, warning);
}

uint64_t Sampler::intervalNs() const {
  uint64_t shortest = 0;
  for (const auto& [device, watched] : watched_) {
    if (watched.metrics != 0 && (shortest == 0 || watched.intervalNs < shortest))
      shortest = watched.intervalNs;
  }
  return shortest;
}

}  // namespace gpu_tracer::counters
