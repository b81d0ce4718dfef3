#pragma once

#include <algorithm>
#include <vector>

namespace gpu_tracer {

template <typename T, typename Predicate>
void eraseIf(std::vector<T>& items, Predicate predicate) {
  items.erase(std::remove_if(items.begin(), items.end(), predicate), items.end());
}

}  // namespace gpu_tracer
