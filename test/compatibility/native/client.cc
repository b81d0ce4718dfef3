// A library that uses everything in gpu_tracer.h. The test calls it, and gives it the GPU work as callbacks.
#include "include/gpu_tracer.h"

extern "C" {

// Returns the id of the zone that it names at run time.
uint64_t recordZones(GpuTracer* tracer, VkCommandBuffer commands, VkQueue queue, void (*recordWork)()) {
  GPU_TRACER_ZONE(tracer, commands, "macro");
  GPU_TRACER_SITE(site, "site");
  {
    const GpuTracerScope scope(tracer, commands, &site);
    recordWork();
  }
  const GpuTracerZoneOptions options = {"named at run time", 1, queue};
  const GpuTracerZone zone = gpuTracerBeginZone(tracer, commands, &site, &options);
  recordWork();
  gpuTracerEndZone(tracer, commands, zone);
  return zone.id;
}

VkResult submitInNewFrame(GpuTracer* tracer, VkQueue queue, VkCommandBuffer commands,
                          GpuTracerSubmit submit) {
  gpuTracerFrame(tracer);
  return gpuTracerSubmit(tracer, queue, &commands, 1, submit, nullptr);
}

void discardZones(GpuTracer* tracer, VkCommandBuffer commands) { gpuTracerDiscard(tracer, commands); }

}  // extern "C"
