#pragma once

#include <string>
#include <string_view>

namespace gpu_tracer::cuda {

// Shortens a kernel's demangled name for a table. It keeps the function and its template arguments, without
// their namespaces and their own arguments. A lambda is called after the function around it:
//
//   void at::native::apply<4, at::Add<float>, run(int)::{lambda(int)#1}>(int, float*)  ->  apply<4, Add, run>
//
// If that is still long, it keeps only the first argument that is a class or a function: apply<Add>.
std::string shortName(std::string_view whole);

}  // namespace gpu_tracer::cuda
