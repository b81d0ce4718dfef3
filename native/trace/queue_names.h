#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace gpu_tracer {

// Keeps the names of a process's queues apart.
//
// Owned by the runtime. Any thread.
class QueueNames {
 public:
  // `wanted`, or if another queue has that, `wanted` with a number. The queue gives up the name that it had.
  std::string claim(uint32_t queue, const std::string& wanted);
  void release(uint32_t queue);

 private:
  struct Claim {
    std::string wanted;
    uint32_t number;
  };

  void releaseLocked(uint32_t queue);

  std::mutex mutex_;
  std::map<uint32_t, Claim> claims_;
  std::set<std::string> taken_;
  // For each name that has been wanted: every lower number than this is taken.
  std::map<std::string, uint32_t> firstFree_;
};

}  // namespace gpu_tracer
