/* GPU zones from another addon's C or C++, arriving in a tracer that JavaScript created. There is nothing to
 * link.
 *
 * Pass `tracer.nativeHandle()` to the addon: it is an External that holds a GpuTracer*, or null for a
 * disabled tracer. The pointer stays valid until the process ends. With a null or closed tracer, every call
 * does nothing, except that gpuTracerSubmit() still submits.
 *
 * Any thread may call, under Vulkan's own rules: one at a time for each command buffer, and for each queue.
 * Define GPU_TRACER_DISABLE to compile all of it out. */

#ifndef GPU_TRACER_H_
#define GPU_TRACER_H_

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

/* Where a zone comes from. It is known by its address, so it must be static; GPU_TRACER_SITE makes one. */
typedef struct GpuTracerSite {
  const char* name;
  const char* file;
  uint32_t line;
  const char* function;
} GpuTracerSite;

/* Zero, or null, leaves a member at its default. */
typedef struct GpuTracerZoneOptions {
  /* In place of the site's. It is copied, and looked up each time. */
  const char* name;
  /* These two are for a tracer with the option `vulkan`, and mean what they do in JavaScript. */
  uint32_t viewCount;
  VkQueue queue;
} GpuTracerZoneOptions;

/* `id` is the id of the Zone in JavaScript, or 0 if nothing is timed. */
typedef struct GpuTracerZone {
  uint64_t id;
  uint32_t reserved[2];
} GpuTracerZone;

/* Makes the real vkQueueSubmit. */
typedef VkResult (*GpuTracerSubmit)(void* context);

/* Call the functions below, not these members. Later releases only add members at the end, and raise
 * `version`. */
typedef struct GpuTracer GpuTracer;
struct GpuTracer {
  uint32_t version;
  GpuTracerZone (*beginZone)(GpuTracer*, VkCommandBuffer, const GpuTracerSite*, const GpuTracerZoneOptions*);
  void (*endZone)(GpuTracer*, VkCommandBuffer, GpuTracerZone);
  VkResult (*submit)(GpuTracer*, VkQueue, const VkCommandBuffer*, uint32_t, GpuTracerSubmit, void*);
  void (*discard)(GpuTracer*, VkCommandBuffer);
  void (*frame)(GpuTracer*);
};

#ifdef GPU_TRACER_DISABLE
#define GPU_TRACER_ON(tracer) 0
#define GPU_TRACER_SITE(variable, name) static const GpuTracerSite variable = {NULL, NULL, 0, NULL}
#else
#define GPU_TRACER_ON(tracer) ((tracer) != NULL)
#define GPU_TRACER_SITE(variable, name) \
  static const GpuTracerSite variable = {name, __FILE__, __LINE__, __func__}
#endif

/* `options` may be null. */
static inline GpuTracerZone gpuTracerBeginZone(GpuTracer* tracer, VkCommandBuffer commands,
                                               const GpuTracerSite* site,
                                               const GpuTracerZoneOptions* options) {
  const GpuTracerZone none = {0, {0, 0}};
  return GPU_TRACER_ON(tracer) ? tracer->beginZone(tracer, commands, site, options) : none;
}

/* The command buffer may differ from the one in which the zone began, on the same queue. */
static inline void gpuTracerEndZone(GpuTracer* tracer, VkCommandBuffer commands, GpuTracerZone zone) {
  if (GPU_TRACER_ON(tracer) && zone.id != 0) tracer->endZone(tracer, commands, zone);
}

/* As tracer.submit(): needed with the option `vulkan`, and harmless without. Returns what `submit` does. If
 * that could only give wrong times, it submits nothing, warns, and returns VK_ERROR_UNKNOWN. */
static inline VkResult gpuTracerSubmit(GpuTracer* tracer, VkQueue queue,
                                       const VkCommandBuffer* commandBuffers, uint32_t count,
                                       GpuTracerSubmit submit, void* context) {
  return GPU_TRACER_ON(tracer) ? tracer->submit(tracer, queue, commandBuffers, count, submit, context)
                               : submit(context);
}

/* As tracer.discard(). */
static inline void gpuTracerDiscard(GpuTracer* tracer, VkCommandBuffer commands) {
  if (GPU_TRACER_ON(tracer)) tracer->discard(tracer, commands);
}

/* As tracer.frame(). */
static inline void gpuTracerFrame(GpuTracer* tracer) {
  if (GPU_TRACER_ON(tracer)) tracer->frame(tracer);
}

#ifdef __cplusplus

/* A zone that ends with its scope. */
class GpuTracerScope {
 public:
  GpuTracerScope(GpuTracer* tracer, VkCommandBuffer commands, const GpuTracerSite* site,
                 const GpuTracerZoneOptions* options = nullptr)
      : tracer_(tracer), commands_(commands), zone_(gpuTracerBeginZone(tracer, commands, site, options)) {}
  GpuTracerScope(const GpuTracerScope&) = delete;
  GpuTracerScope& operator=(const GpuTracerScope&) = delete;
  ~GpuTracerScope() { gpuTracerEndZone(tracer_, commands_, zone_); }

 private:
  GpuTracer* tracer_;
  VkCommandBuffer commands_;
  GpuTracerZone zone_;
};

#define GPU_TRACER_JOIN_NOW(a, b) a##b
#define GPU_TRACER_JOIN(a, b) GPU_TRACER_JOIN_NOW(a, b)

/* Times what is recorded into `commands` from here to the end of the scope. `name` is a string literal. */
#define GPU_TRACER_ZONE(tracer, commands, name)                                    \
  GPU_TRACER_SITE(GPU_TRACER_JOIN(gpuTracerSite, __LINE__), name);                 \
  const GpuTracerScope GPU_TRACER_JOIN(gpuTracerScope, __LINE__)(tracer, commands, \
                                                                 &GPU_TRACER_JOIN(gpuTracerSite, __LINE__))

#endif /* __cplusplus */

#endif /* GPU_TRACER_H_ */
