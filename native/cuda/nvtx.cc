#include "cuda/nvtx.h"

#include <algorithm>
#include <codecvt>
#include <locale>
#include <map>
#include <mutex>
#include <set>

#include "cuda/nvtx_api.h"
#include "platform/platform.h"
#include "util/containers.h"

namespace gpu_tracer::cuda {
namespace {

using nvtx::EventAttributes;

// A thread's ranges past this depth get no label.
constexpr size_t kMaxDepth = 64;
// Past this many ranges that were started and not ended, the oldest is ended.
constexpr size_t kMaxStarted = 4096;

// The domain of a range that ends by its id, and never by a pop.
constexpr char kNoDomain = 0;

struct ThreadRanges {
  std::vector<std::shared_ptr<Range>> open;
  // A copy of `open`, or null if that has changed.
  Ranges shared;
  // The pushes past kMaxDepth that have not been popped.
  uint64_t tooDeep = 0;

  ThreadRanges() = default;
  ThreadRanges(const ThreadRanges&) = delete;
  ThreadRanges& operator=(const ThreadRanges&) = delete;
  ~ThreadRanges();

  void forgetEnded() {
    const size_t before = open.size();
    eraseIf(open, [](const std::shared_ptr<Range>& range) { return range->ended.load(); });
    if (open.size() != before) shared = nullptr;
  }
  // Returns null if it is too deep.
  std::shared_ptr<Range> begin(std::string text, const void* domain) {
    forgetEnded();
    if (open.size() == kMaxDepth) return nullptr;
    shared = nullptr;
    return open.emplace_back(std::make_shared<Range>(std::move(text), domain));
  }
};

// A program may use NVTX and CUDA from a destructor that runs after that of `ranges`.
thread_local bool isThreadEnding = false;
ThreadRanges::~ThreadRanges() { isThreadEnding = true; }

ThreadRanges* thisThread() {
  if (isThreadEnding) return nullptr;
  thread_local ThreadRanges ranges;
  return &ranges;
}

// What the threads share. It is never destroyed.
struct Registry {
  std::mutex mutex;
  // Registered strings and the names of domains. The address of one is its handle.
  std::set<std::string> strings;
  std::map<uint64_t, std::shared_ptr<Range>> started;
  uint64_t lastId = 0;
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

std::string textOf(const EventAttributes* event) {
  if (event == nullptr || event->size < sizeof(EventAttributes) || event->message == nullptr) return {};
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
  if (thread != nullptr && (thread->tooDeep > 0 || !thread->begin(textOf(message), domain)))
    thread->tooDeep++;
  return nvtx::kNoTracking;
}

int popIn(const void* domain) {
  ThreadRanges* const thread = thisThread();
  if (thread == nullptr) return nvtx::kNoTracking;
  if (thread->tooDeep > 0) {
    thread->tooDeep--;
    return nvtx::kNoTracking;
  }
  const auto innermost = std::find_if(thread->open.rbegin(), thread->open.rend(),
                                      [domain](const auto& range) { return range->domain == domain; });
  if (innermost != thread->open.rend()) (*innermost)->ended = true;
  thread->forgetEnded();
  return nvtx::kNoTracking;
}

template <typename Message>
uint64_t start(Message message) {
  ThreadRanges* const thread = thisThread();
  std::shared_ptr<Range> range = thread != nullptr ? thread->begin(textOf(message), &kNoDomain) : nullptr;
  Registry& shared = registry();
  const std::lock_guard lock(shared.mutex);
  if (shared.started.size() == kMaxStarted)
    shared.started.extract(shared.started.begin()).mapped()->ended = true;
  shared.lastId++;
  if (range) shared.started.emplace(shared.lastId, std::move(range));
  return shared.lastId;
}

void end(uint64_t id) {
  Registry& shared = registry();
  const std::lock_guard lock(shared.mutex);
  if (const auto entry = shared.started.extract(id)) entry.mapped()->ended = true;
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
uint64_t startIn(const void* /*domain*/, const EventAttributes* event) { return start(event); }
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

Ranges openRanges() {
  ThreadRanges* const thread = thisThread();
  if (thread == nullptr) return nullptr;
  thread->forgetEnded();
  if (!thread->shared && !thread->open.empty())
    thread->shared = std::make_shared<Ranges::element_type>(thread->open);
  return thread->shared;
}

bool injectIntoNvtx(const void* (*getExportTable)(uint32_t id)) {
  const auto* callbacks = static_cast<const nvtx::CallbacksTable*>(getExportTable(nvtx::kCallbacksTable));
  if (callbacks == nullptr) return false;
  const FunctionTable core(*callbacks, nvtx::Module::kCore);
  core.set(nvtx::kStartEx, start<const EventAttributes*>);
  core.set(nvtx::kStartA, start<const char*>);
  core.set(nvtx::kStartW, start<const wchar_t*>);
  core.set(nvtx::kEnd, end);
  core.set(nvtx::kPushEx, push<const EventAttributes*>);
  core.set(nvtx::kPushA, push<const char*>);
  core.set(nvtx::kPushW, push<const wchar_t*>);
  core.set(nvtx::kPop, pop);
  const FunctionTable domains(*callbacks, nvtx::Module::kDomains);
  domains.set(nvtx::kDomainStartEx, startIn);
  domains.set(nvtx::kDomainEnd, endIn);
  domains.set(nvtx::kDomainPushEx, pushIn<const EventAttributes*>);
  domains.set(nvtx::kDomainPop, popIn);
  domains.set(nvtx::kRegisterStringA, registerString<const char*>);
  domains.set(nvtx::kRegisterStringW, registerString<const wchar_t*>);
  domains.set(nvtx::kCreateDomainA, handleOf<const char*>);
  domains.set(nvtx::kCreateDomainW, handleOf<const wchar_t*>);
  return true;
}

}  // namespace gpu_tracer::cuda
