#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "trace/format.h"

namespace gpu_tracer {

// Gives records the form that they have in a file, which may be shared: their paths are shortened, and the
// process says which `gpu-tracer run` it belongs to. lib/format/file-form.ts does the same.
class FileForm {
 public:
  FileForm() = default;
  // `paths` has tabs between its fields: the start of a path, what replaces that, and so on. `run` may be 0.
  FileForm(std::string_view paths, uint64_t run);

  void applyTo(Bytes& records);

 private:
  void rewrite(const uint8_t* record, Bytes& out) const;
  // Shortens each path in the text. A name may only look like a path, so for one there is `onlyHome`.
  std::string shorten(std::string_view text, bool onlyHome = false) const;

  std::vector<std::pair<std::string, std::string>> prefixes_;
  uint64_t run_ = 0;
  Bytes rewritten_;
};

}  // namespace gpu_tracer
