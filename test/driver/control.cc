// The functions through which a test steers the driver and learns the truth. Any thread may call them.
#include <algorithm>

#include "driver.h"

// Applies settings, in the syntax of Settings::Apply. Returns whether all were understood.
SIM_EXPORT bool simSet(const char* text) {
  sim::Locked state;
  const bool understood = state.settings.Apply(text).empty();
  for (const auto& device : state.driver.devices) {
    if (device->forks_before == state.driver.forks) device->changed.notify_all();
  }
  return understood;
}

// Moves the oldest runs into `out`, and returns how many.
SIM_EXPORT uint32_t simTakeRuns(sim::Run* out, uint32_t capacity) {
  sim::Locked state;
  auto& runs = state.driver.runs;
  const auto count = static_cast<uint32_t>(std::min<size_t>(capacity, runs.size()));
  std::copy_n(runs.begin(), count, out);
  runs.erase(runs.begin(), runs.begin() + count);
  return count;
}

// Reads one of the counters that README.md lists.
SIM_EXPORT int64_t simCount(const char* name) {
  sim::Locked state;
  return state.driver.counts[name];
}
