#pragma once

#include <atomic>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "objects.h"
#include "settings.h"

namespace sim {

// The true host times of one piece of work; plain data, in the layout that simTakeRuns hands out.
struct Run {
  int64_t tag;
  int64_t queue;
  int64_t start_ns;
  int64_t end_ns;
};

// All of the driver's state. There is one, which is never destroyed. Any thread may use the atomics; the rest
// is guarded by `mutex`.
struct Driver {
  // The first call applies the settings in the environment variable SIM_DRIVER.
  static Driver& Get();

  // Registers the exit handler if the settings ask for it at this `moment`.
  void ArmExitHandler(const char* moment) const;

  template <typename Handle>
  Handle NewHandle() {
    const uint64_t id = next_handle.fetch_add(16, std::memory_order_relaxed);
    Handle handle{};
    std::memcpy(static_cast<void*>(&handle), &id, sizeof id);
    return handle;
  }

  std::atomic<bool> exited{false};
  std::atomic<int> forks{0};
  // Starts above 2^53, where a handle that passes through a double is spoilt.
  std::atomic<uint64_t> next_handle{0x7100'0000'0000'0001};

  std::mutex mutex;
  Settings settings;
  std::vector<std::unique_ptr<Device>> devices;
  std::deque<Run> runs;
  std::map<std::string, int64_t> counts;
};

// Holds Driver::mutex for a scope, and gives access to what it guards. Lives on one thread's stack.
struct Locked {
  Driver& driver = Driver::Get();
  std::unique_lock<std::mutex> lock{driver.mutex};
  Settings& settings = driver.settings;
};

}  // namespace sim
