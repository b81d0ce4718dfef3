#include "session/addon_callers.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "platform/platform.h"

#ifdef __linux__
#include "platform/posix.h"
#endif

namespace gpu_tracer {
namespace {

constexpr std::chrono::milliseconds kCallerPoll{1};

// Each side counts itself before it reads the other's count, so at least one sees the other.
std::atomic<uint32_t> callers{0};
std::atomic<uint32_t> callersAlone{0};
std::atomic<bool> hasUnknownCaller{false};

// A thread that has called the addon. It counts until the thread ends.
class Caller {
 public:
  Caller() {
    callers++;
    while (callersAlone > 0) std::this_thread::sleep_for(kCallerPoll);
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    endAlone();
    callers--;
  }

  static Caller& ofThisThread() {
    thread_local Caller caller;
    return caller;
  }

  bool beginAlone() {
    if (!isAlone_) callersAlone++;
    isAlone_ = true;
    if (callers > 1 || hasUnknownCaller) endAlone();
    return isAlone_;
  }
  void endAlone() {
    if (isAlone_) callersAlone--;
    isAlone_ = false;
  }

 private:
  bool isAlone_ = false;
};

#ifdef __linux__
// Each method of a class that is made with node-addon-api begins by calling this function of Node-API.
constexpr const char* kUnwrap = "napi_unwrap";
using Unwrap = int (*)(void* env, void* object, void** result);
std::atomic<Unwrap> realUnwrap{nullptr};

int countedUnwrap(void* env, void* object, void** result) {
  Caller::ofThisThread();
  return realUnwrap.load()(env, object, result);
}
#endif

class CountedCallers final : public api::AddonCallers {
 public:
  bool watch([[maybe_unused]] const char* path, [[maybe_unused]] bool mayBeInUse) override {
#ifdef __linux__
    realUnwrap = reinterpret_cast<Unwrap>(platform::findProgramSymbol(kUnwrap));
    if (realUnwrap == nullptr) return false;
    void* const ours = reinterpret_cast<void*>(countedUnwrap);
    const void* const before = platform::redirectImport(path, kUnwrap, ours);
    if (mayBeInUse && before != ours) hasUnknownCaller = true;
    return before != nullptr;
#else
    return false;
#endif
  }
  bool beginAlone() override { return Caller::ofThisThread().beginAlone(); }
  void endAlone() override { Caller::ofThisThread().endAlone(); }
};

}  // namespace

api::AddonCallers& addonCallers() {
  static CountedCallers counted;
  return counted;
}

}  // namespace gpu_tracer
