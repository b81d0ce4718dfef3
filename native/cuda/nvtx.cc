#include "cuda/nvtx.h"

#include <algorithm>
#include <codecvt>
#include <locale>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "cuda/nvtx_api.h"
#include "platform/platform.h"

namespace gpu_tracer::cuda {
namespace {

// Each launch counts itself in every range around it, and a program may forget to end its ranges. So a
// thread's pushes past this depth get no label, and past this many started ranges the oldest is ended.
constexpr size_t kMaxOpen = 256;
constexpr const char* kTooManyRanges =
    "More than 256 NVTX ranges were open at once, so some labels are missing or end early. End each range.";

std::atomic<uint64_t> lastNumber{0};
std::atomic<bool> hadTooMany{false};
// It rises whenever a range is started, or a started one ends.
std::atomic<uint64_t> startedVersion{0};

struct ThreadRanges {
  // Unlike the system's id of a thread, it is never used again.
  const uint64_t id = ++lastNumber;
  std::vector<std::shared_ptr<Range>> pushed;
  // The pushes past kMaxOpen that have not been popped.
  uint64_t tooDeep = 0;

  // What openRanges() gave last, unless `pushed` has changed since.
  std::optional<Ranges> latest;
  // The started ranges, as of `version`.
  uint64_t version = 0;
  std::vector<std::shared_ptr<Range>> startedHere;
  std::vector<std::shared_ptr<Range>> startedElsewhere;

  ThreadRanges() = default;
  ThreadRanges(const ThreadRanges&) = delete;
  ThreadRanges& operator=(const ThreadRanges&) = delete;
  ~ThreadRanges();
};

// A program may use NVTX and CUDA from a destructor that runs after that of `ranges`.
thread_local bool isThreadEnding = false;

ThreadRanges::~ThreadRanges() {
  isThreadEnding = true;
  for (const auto& range : pushed) range->ended = true;
}

ThreadRanges* thisThread() {
  if (isThreadEnding) return nullptr;
  thread_local ThreadRanges ranges;
  return &ranges;
}

struct Started {
  std::shared_ptr<Range> range;
  uint64_t thread;
};

// What the threads share. It is never destroyed.
struct Registry {
  std::mutex mutex;
  // Registered strings and the names of domains. The address of one is its handle.
  std::set<std::string> strings;
  // By number.
  std::map<uint64_t, Started> started;
};

Registry& registry() {
  static Registry& shared = *[] {
    const auto unlock = [] { registry().mutex.unlock(); };
    platform::onFork([] { registry().mutex.lock(); }, unlock, unlock);
    return new Registry;
  }();
  return shared;
}

std::string textOf(const char* text) { return text != nullptr ? text : ""; }

std::string textOf(const wchar_t* text) {
  return std::wstring_convert<std::codecvt_utf8<wchar_t>>("(not Unicode)")
      .to_bytes(text != nullptr ? text : L"");
}

std::string textOf(const nvtx::EventAttributes* event) {
  if (event == nullptr || event->size < sizeof(nvtx::EventAttributes) || event->message == nullptr) return {};
  switch (event->messageType) {
    case nvtx::MessageType::kAscii:
      return textOf(static_cast<const char*>(event->message));
    case nvtx::MessageType::kWide:
      return textOf(static_cast<const wchar_t*>(event->message));
    case nvtx::MessageType::kRegistered:
      return *static_cast<const std::string*>(event->message);
  }
  return {};
}

// The functions that NVTX calls. `Message` is one of the three types that textOf() takes.
template <typename Message>
int pushIn(const void* domain, Message message) {
  ThreadRanges* const thread = thisThread();
  if (thread == nullptr) return nvtx::kNoTracking;
  if (thread->pushed.size() == kMaxOpen) {
    thread->tooDeep++;
    hadTooMany = true;
  } else {
    thread->pushed.push_back(std::make_shared<Range>(textOf(message), domain));
    thread->latest.reset();
  }
  return nvtx::kNoTracking;
}

int popIn(const void* domain) {
  ThreadRanges* const thread = thisThread();
  if (thread == nullptr) return nvtx::kNoTracking;
  if (thread->tooDeep > 0) {
    thread->tooDeep--;
    return nvtx::kNoTracking;
  }
  std::vector<std::shared_ptr<Range>>& pushed = thread->pushed;
  const auto innermost = std::find_if(pushed.rbegin(), pushed.rend(),
                                      [domain](const auto& range) { return range->domain == domain; });
  if (innermost == pushed.rend()) return nvtx::kNoTracking;
  (*innermost)->ended = true;
  pushed.erase(std::next(innermost).base());
  thread->latest.reset();
  return nvtx::kNoTracking;
}

template <typename Message>
uint64_t start(Message message) {
  const ThreadRanges* const thread = thisThread();
  const auto range = std::make_shared<Range>(textOf(message), nullptr);
  Registry& shared = registry();
  const std::lock_guard lock(shared.mutex);
  if (shared.started.size() == kMaxOpen) {
    shared.started.extract(shared.started.begin()).mapped().range->ended = true;
    hadTooMany = true;
  }
  shared.started.emplace(range->number, Started{range, thread != nullptr ? thread->id : 0});
  startedVersion++;
  return range->number;
}

void end(uint64_t id) {
  Registry& shared = registry();
  const std::lock_guard lock(shared.mutex);
  startedVersion++;
  if (const auto entry = shared.started.extract(id)) entry.mapped().range->ended = true;
}

void copyStarted(ThreadRanges& thread) {
  thread.latest.reset();
  thread.startedHere.clear();
  thread.startedElsewhere.clear();
  Registry& shared = registry();
  const std::lock_guard lock(shared.mutex);
  thread.version = startedVersion;
  for (const auto& [number, started] : shared.started)
    (started.thread == thread.id ? thread.startedHere : thread.startedElsewhere).push_back(started.range);
}

template <typename Message>
const void* handleOf(Message message) {
  Registry& shared = registry();
  const std::lock_guard lock(shared.mutex);
  return &*shared.strings.insert(textOf(message)).first;
}

template <typename Message>
int push(Message message) {
  return pushIn(nullptr, message);
}
int pop() { return popIn(nullptr); }
uint64_t startIn(const void* /*domain*/, const nvtx::EventAttributes* event) { return start(event); }
void endIn(const void* /*domain*/, uint64_t id) { end(id); }
template <typename Message>
const void* registerString(const void* /*domain*/, Message message) {
  return handleOf(message);
}

// One module's table of functions.
struct FunctionTable {
  FunctionTable(const nvtx::CallbacksTable& callbacks, nvtx::Module module) {
    if (callbacks.getFunctionTable(module, &entries, &count) == 0) count = 0;
  }

  template <typename Function>
  void set(unsigned place, Function* function) const {
    if (place < count && entries[place] != nullptr) *entries[place] = reinterpret_cast<void (*)()>(function);
  }

  nvtx::FunctionTable entries = nullptr;
  unsigned count = 0;
};

}  // namespace

Range::Range(std::string name, const void* pushedIn)
    : text(std::move(name)), domain(pushedIn), number(++lastNumber) {}

Ranges openRanges() {
  ThreadRanges* const thread = thisThread();
  if (thread == nullptr) return nullptr;
  if (thread->version != startedVersion) copyStarted(*thread);
  if (thread->latest) return *thread->latest;
  std::vector<std::shared_ptr<Range>> all = thread->startedElsewhere;
  std::merge(thread->pushed.begin(), thread->pushed.end(), thread->startedHere.begin(),
             thread->startedHere.end(), std::back_inserter(all),
             [](const auto& a, const auto& b) { return a->number < b->number; });
  return thread->latest.emplace(all.empty() ? nullptr
                                            : std::make_shared<Ranges::element_type>(std::move(all)));
}

const char* takeRangeWarning() {
  static std::atomic<bool> isTaken{false};
  return hadTooMany && !isTaken.exchange(true) ? kTooManyRanges : nullptr;
}

bool injectIntoNvtx(const void* (*getExportTable)(uint32_t id)) {
  const auto* callbacks = static_cast<const nvtx::CallbacksTable*>(getExportTable(nvtx::kCallbacksTable));
  if (callbacks == nullptr) return false;
  const FunctionTable core(*callbacks, nvtx::Module::kCore);
  core.set(nvtx::kStartEx, start<const nvtx::EventAttributes*>);
  core.set(nvtx::kStartA, start<const char*>);
  core.set(nvtx::kStartW, start<const wchar_t*>);
  core.set(nvtx::kEnd, end);
  core.set(nvtx::kPushEx, push<const nvtx::EventAttributes*>);
  core.set(nvtx::kPushA, push<const char*>);
  core.set(nvtx::kPushW, push<const wchar_t*>);
  core.set(nvtx::kPop, pop);
  const FunctionTable domains(*callbacks, nvtx::Module::kDomains);
  domains.set(nvtx::kDomainStartEx, startIn);
  domains.set(nvtx::kDomainEnd, endIn);
  domains.set(nvtx::kDomainPushEx, pushIn<const nvtx::EventAttributes*>);
  domains.set(nvtx::kDomainPop, popIn);
  domains.set(nvtx::kRegisterStringA, registerString<const char*>);
  domains.set(nvtx::kRegisterStringW, registerString<const wchar_t*>);
  domains.set(nvtx::kCreateDomainA, handleOf<const char*>);
  domains.set(nvtx::kCreateDomainW, handleOf<const wchar_t*>);
  return true;
}

}  // namespace gpu_tracer::cuda
