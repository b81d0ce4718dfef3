#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace gpu_tracer {

// All HandleMaps share this lock, so that a fork has only one to hold.
std::mutex& handleMapMutex();

template <typename Handle>
uint64_t bitsOf(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<uintptr_t>(handle);
  } else {
    return handle;
  }
}

// A map from the handles of one type of object to our state for each, which it owns. A small cache sits in
// front of the map. Finding a cached handle takes no lock and writes nothing, so threads that record do not
// slow each other. A miss, and adding or removing a handle, take handleMapMutex().
//
// Any thread. A value that was found stays valid only because the GPU's API forbids destroying an object
// while it is in use.
template <typename Value>
class HandleMap {
 public:
  // Null if there is none.
  template <typename Handle>
  [[gnu::always_inline]] Value* find(Handle handle) {
    const uint64_t key = bitsOf(handle);
    if (key == 0) return nullptr;
    Node* node = cache_[slotOf(key)].load(std::memory_order_acquire);
    return node != nullptr && node->key.load(std::memory_order_acquire) == key ? node->get()
                                                                               : findSlowly(key);
  }

  // Constructs a value for the handle from `args`. If the handle already has a value, it returns that one.
  template <typename Handle, typename... Args>
  Value& add(Handle handle, Args&&... args) {
    const std::lock_guard lock(handleMapMutex());
    Node*& node = nodes_[bitsOf(handle)];
    if (node != nullptr) return *node->get();
    if (free_.empty()) free_.push_back(&storage_.emplace_back());
    node = free_.back();
    free_.pop_back();
    Value& value = node->value.emplace(std::forward<Args>(args)...);
    node->key.store(bitsOf(handle), std::memory_order_release);
    cache_[slotOf(bitsOf(handle))].store(node, std::memory_order_release);
    return value;
  }

  template <typename Handle>
  void remove(Handle handle) {
    std::unique_lock lock(handleMapMutex());
    const auto entry = nodes_.extract(bitsOf(handle));
    if (entry.empty()) return;
    Node* node = entry.mapped();
    node->key.store(0, std::memory_order_relaxed);
    // A value's destructor may use other HandleMaps.
    lock.unlock();
    node->value.reset();
    lock.lock();
    free_.push_back(node);
  }

 private:
  static constexpr int kCacheBits = 10;

  // Nodes are reused and never freed, so a stale pointer in the cache can still be asked for its key. Each
  // has its own cache lines.
  struct alignas(64) Node {
    Value* get() { return value ? &*value : nullptr; }

    std::atomic<uint64_t> key{0};
    std::optional<Value> value;
  };

  static size_t slotOf(uint64_t key) { return (key * 0x9e3779b97f4a7c15) >> (64 - kCacheBits); }

  [[gnu::noinline]] Value* findSlowly(uint64_t key) {
    const std::lock_guard lock(handleMapMutex());
    const auto entry = nodes_.find(key);
    if (entry == nodes_.end()) return nullptr;
    cache_[slotOf(key)].store(entry->second, std::memory_order_release);
    return entry->second->get();
  }

  std::array<std::atomic<Node*>, size_t{1} << kCacheBits> cache_{};
  std::unordered_map<uint64_t, Node*> nodes_;
  std::deque<Node> storage_;
  std::vector<Node*> free_;
};

}  // namespace gpu_tracer
