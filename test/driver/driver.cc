#include "driver.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace sim {
namespace {

void MarkExited() {
  Driver::Get().exited = true;
  // Long enough for a thread that is still polling to run into it.
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

Driver* CreateDriver() {
  PinLibrary();
  auto* driver = new Driver;
  if (const char* text = std::getenv("SIM_DRIVER")) {
    const std::string unknown = driver->settings.Apply(text);
    if (!unknown.empty()) {
      (void)std::fprintf(stderr, "simulated driver: SIM_DRIVER has the bad item \"%s\"\n", unknown.c_str());
      std::abort();
    }
  }
  OnFork([] { Driver::Get().mutex.lock(); }, [] { Driver::Get().mutex.unlock(); },
         [] {
           ++Driver::Get().forks;
           Driver::Get().mutex.unlock();
         });
  return driver;
}

}  // namespace

Driver& Driver::Get() {
  static Driver* const driver = CreateDriver();
  return *driver;
}

void Driver::ArmExitHandler(const char* moment) const {
  if (settings.exit_handler == moment && std::atexit(MarkExited) != 0) std::abort();
}

}  // namespace sim
