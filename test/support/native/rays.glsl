// The three stages of rays.cc. Each ray adds 1 to `hits` if it meets the triangle.
#version 460
#extension GL_EXT_ray_tracing : require

#if defined(RGEN)
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Result { uint hits; };
layout(location = 0) rayPayloadEXT uint hit;

void main() {
  const vec2 at = (vec2(gl_LaunchIDEXT.xy) + vec2(0.5, 0.25)) / vec2(gl_LaunchSizeEXT.xy);
  traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, vec3(at, -1), 0.0, vec3(0, 0, 1), 2.0, 0);
  if (hit != 0) atomicAdd(hits, 1);
}
#else
layout(location = 0) rayPayloadInEXT uint hit;

void main() {
#if defined(RCHIT)
  hit = 1;
#else
  hit = 0;
#endif
}
#endif
