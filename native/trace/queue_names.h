#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace gpu_tracer {

// Makes the names of a process's queues unique.
//
// Owned by the ProcessState. Any thread.
class QueueNames {
 public:
  // Returns `wanted`, with a number added if another queue has that name. The queue's earlier name becomes
  // free.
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
  // For each name that has been wanted, the number to try first. Every lower number is taken.
  std::map<std::string, uint32_t> firstFree_;
};

}  // namespace gpu_tracer
