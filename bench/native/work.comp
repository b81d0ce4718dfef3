// Arithmetic that no compiler can fold, for as many rounds as the push constant says.
#version 450

layout(local_size_x = 64) in;
layout(push_constant) uniform Work { uint rounds; };
layout(binding = 0) buffer Results { uint results[]; };

void main() {
  uint x = gl_GlobalInvocationID.x + 1u;
  for (uint i = 0u; i < rounds; i++) x = (x ^ (x >> 13u)) * 1664525u + 1013904223u;
  results[gl_GlobalInvocationID.x % 65536u] = x;
}
