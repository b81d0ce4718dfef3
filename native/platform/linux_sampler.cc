// Samples threads with the software clock of perf_event_open(), which needs no hardware counters.

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>
#include <map>
#include <mutex>
#include <vector>

#include "platform/code_sampler.h"
#include "platform/linux_symbols.h"
#include "platform/platform.h"
#include "platform/posix.h"

namespace gpu_tracer::platform {
namespace {

struct RawSample {
  uint64_t thread;
  uint64_t address;
  uint64_t timeNs;
};

// The memory into which the kernel writes the samples of one thread. They are taken for as long as it is
// mapped.
class SampleRing {
 public:
  // A page for the header, and then room for over a second of samples.
  static size_t mappedBytes() { return static_cast<size_t>(getpagesize()) * (1 + 8); }

  explicit SampleRing(void* memory) : header_(static_cast<perf_event_mmap_page*>(memory)) {}
  SampleRing(const SampleRing&) = delete;
  SampleRing& operator=(const SampleRing&) = delete;
  ~SampleRing() { munmap(header_, mappedBytes()); }

  void take(uint64_t thread, std::vector<RawSample>& into) {
    const uint64_t head = __atomic_load_n(&header_->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t at = header_->data_tail; at < head;) {
      const auto record = read<perf_event_header>(at);
      if (record.size == 0) break;
      if (record.type == PERF_RECORD_SAMPLE)
        into.push_back({thread, read<uint64_t>(at + 8), read<uint64_t>(at + 16)});
      at += record.size;
    }
    __atomic_store_n(&header_->data_tail, head, __ATOMIC_RELEASE);
  }

 private:
  // Records are made of words of 8 bytes, so none of those lies across the ring's end.
  template <typename Word>
  Word read(uint64_t at) const {
    const auto pageBytes = static_cast<size_t>(getpagesize());
    Word word{};
    std::memcpy(&word, reinterpret_cast<const char*>(header_) + pageBytes + at % (mappedBytes() - pageBytes),
                sizeof word);
    return word;
  }

  perf_event_mmap_page* header_;
};

// Call it straight after perf_event_open() has failed.
std::string whyNoPerfEvent() {
  const bool isForbidden = errno == EACCES || errno == EPERM;
  const std::string error = lastError();
  std::string level;
  readShortFile("/proc/sys/kernel/perf_event_paranoid", level);
  if (isForbidden && std::strtol(level.c_str(), nullptr, 10) > 2)
    return "this system forbids perf_event_open, which \"sudo sysctl kernel.perf_event_paranoid=2\" would "
           "allow";
  return "perf_event_open failed (" + error + ")";
}

class PerfSampler : public CodeSampler {
 public:
  std::string addThisThread(uint64_t periodNs) override {
    // A filter cannot be asked what it allows, and that of systemd ends a process for this call.
    if (prctl(PR_GET_SECCOMP) > 0)
      return "the process runs under a seccomp filter, as in a container, which may forbid perf_event_open";
    const std::lock_guard lock(mutex_);
    if (rings_.size() >= kMaxRings)
      return "more than " + std::to_string(kMaxRings) + " threads use the GPU at once";
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_TASK_CLOCK;
    event.sample_period = periodNs;
    event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME;
    event.exclude_kernel = 1;
    event.exclude_hv = 1;
    event.use_clockid = 1;
    event.clockid = CLOCK_MONOTONIC;
    const auto file = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (file < 0) return whyNoPerfEvent();
    void* memory = mmap(nullptr, SampleRing::mappedBytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    const std::string error = lastError();
    close(file);
    if (memory == MAP_FAILED) return "there was no memory for the samples of perf_event_open (" + error + ")";
    rings_.erase(threadId());
    rings_.try_emplace(threadId(), memory);
    return {};
  }

  void removeThisThread() override {
    const std::lock_guard lock(mutex_);
    rings_.erase(threadId());
  }

  bool take(const std::function<void(const CodeSample&)>& visit) override {
    std::vector<RawSample> samples;
    std::unique_lock lock(mutex_);
    for (auto ring = rings_.begin(); ring != rings_.end();) {
      const bool hasEnded = !threadCpuNs(ring->first);
      ring->second.take(ring->first, samples);
      ring = hasEnded ? rings_.erase(ring) : std::next(ring);
    }
    const bool hasThreads = !rings_.empty();
    lock.unlock();
    for (const RawSample& sample : samples) {
      const LoadedSymbols::Place place = symbols_.find(sample.address, sample.timeNs);
      if (!place.isInThisLibrary) visit({sample.thread, sample.timeNs, place.library, place.function});
    }
    return hasThreads;
  }

 private:
  static constexpr size_t kMaxRings = 64;

  std::mutex mutex_;
  // By thread.
  std::map<uint64_t, SampleRing> rings_;
  LoadedSymbols symbols_;
};

}  // namespace

std::unique_ptr<CodeSampler> newCodeSampler() { return std::make_unique<PerfSampler>(); }

}  // namespace gpu_tracer::platform
