// Two threads race for each of many new locks. The status is 1 if they were ever inside one together.

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

#include "util/shared_mutex.h"

namespace {

struct Round {
  gpu_tracer::SharedMutex mutex;
  std::atomic<int> ready{0};
  std::atomic<int> inside{0};
};

template <typename Lock>
void Race(std::vector<Round>& rounds) {
  for (Round& round : rounds) {
    ++round.ready;
    for (int spins = 0; round.ready < 2; ++spins) {
      if (spins > 2000) std::this_thread::yield();
    }
    const Lock lock(round.mutex);
    ++round.inside;
    for (int i = 0; i < 300; ++i) {
      if (round.inside != 1) std::_Exit(1);
    }
    --round.inside;
  }
}

}  // namespace

int main() {
  std::vector<Round> rounds(2000);
  std::thread writer([&] { Race<std::unique_lock<gpu_tracer::SharedMutex>>(rounds); });
  Race<std::shared_lock<gpu_tracer::SharedMutex>>(rounds);
  writer.join();
}
