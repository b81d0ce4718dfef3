#pragma once

#include <atomic>
#include <cstdio>

namespace sim {

// Reports a breach of Vulkan's rules on stderr, where the test harness fails on it even if it comes
// during exit. Past kMostBreaches nothing more is printed. Any thread may call it.
inline void Breach(const char* rule) {
  constexpr int kMostBreaches = 50;
  static std::atomic<int> count{0};
  if (count.fetch_add(1, std::memory_order_relaxed) < kMostBreaches) {
    (void)std::fprintf(stderr, "simulated driver: breach: %s\n", rule);
  }
}

inline bool Require(bool holds, const char* rule) {
  if (!holds) Breach(rule);
  return holds;
}

// Marks an externally synchronised object as in use for a scope. Lives on the caller's stack. The counter
// is relaxed, so that it hides no race from ThreadSanitizer.
class ExclusiveUse {
 public:
  ExclusiveUse(std::atomic<int>& users, const char* rule) : users_(users) {
    Require(users_.fetch_add(1, std::memory_order_relaxed) == 0, rule);
  }
  ~ExclusiveUse() { users_.fetch_sub(1, std::memory_order_relaxed); }
  ExclusiveUse(const ExclusiveUse&) = delete;
  ExclusiveUse& operator=(const ExclusiveUse&) = delete;

 private:
  std::atomic<int>& users_;
};

}  // namespace sim
