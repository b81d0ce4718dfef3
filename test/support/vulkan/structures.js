// Vulkan's structures, as far as the tests use them. Fields that are left out of an object are zero.
const koffi = require('koffi');

const TYPES = {
  u8: 'uint8_t',
  u32: 'uint32_t',
  u64: 'uint64_t',
  f32: 'float',
  size: 'size_t',
  str: 'const char *',
  any: 'void',
};

/** The koffi type for 'u32', 'u64*', 'u32[3]' or a structure's name. Every handle is a u64. */
function type(text) {
  const [, name, pointer, length] = /^(\w+)(\*)?(?:\[(\d+)\])?$/.exec(text);
  const base = TYPES[name] ?? name;
  if (length) return koffi.array(base, Number(length));
  return pointer ? koffi.pointer(base) : base;
}

/** Defines a structure from 'type a b; type c'. */
function define(name, text) {
  const fields = text.split(';').flatMap((group) => {
    const [kind, ...names] = group.trim().split(/\s+/);
    return names.map((field) => [field, type(kind)]);
  });
  koffi.struct(name, Object.fromEntries(fields));
}

define('Family', 'u32 flags count validBits; u32[3] granularity');
define('Extension', 'char[256] name; u32 version');
define('Limits', 'u32[106] before; f32 timestampPeriod; u64[10] after');
define(
  'Properties',
  `u32 apiVersion driverVersion vendor device type; char[256] name; u8[16] uuid;
  Limits limits; u32[8] sparse`,
);
define(
  'Subpass',
  'u32 flags bindPoint inputCount; any* inputs; u32 colorCount; any* colors resolves depth; u32 preserveCount; any* preserves',
);
define('BufferCopy', 'u64 from to size');

const STRUCTURE_TYPES = new Map();
for (const [name, sType, fields] of [
  ['Application', 0, 'str name; u32 version; str engine; u32 engineVersion apiVersion'],
  [
    'Instance',
    1,
    'u32 flags; Application* application; u32 layerCount; str* layers; u32 extensionCount; str* extensions',
  ],
  ['Queue', 2, 'u32 flags family count; f32* priorities'],
  [
    'Device',
    3,
    'u32 flags queueCount; Queue* queues; u32 layerCount; str* layers; u32 extensionCount; str* extensions; any* features',
  ],
  [
    'Submit',
    4,
    'u32 waitCount; u64* waits; u32* waitStages; u32 bufferCount; u64* buffers; u32 signalCount; u64* signals',
  ],
  ['Memory', 5, 'u64 size; u32 memoryType'],
  ['Fence', 8, 'u32 flags'],
  ['FenceGetFd', 1000115001, 'u64 fence; u32 handleType'],
  ['Semaphore', 9, 'u32 flags'],
  ['QueryPool', 11, 'u32 flags queryType count statistics'],
  ['Buffer', 12, 'u32 flags; u64 size; u32 usage sharing familyCount; u32* families'],
  ['ShaderModule', 16, 'u32 flags; size bytes; u32* code'],
  ['Stage', 18, 'u32 flags stage; u64 module; str entryPoint; any* specialization'],
  ['VertexInput', 19, 'u32 flags bindingCount; any* bindings; u32 attributeCount; any* attributes'],
  ['InputAssembly', 20, 'u32 flags topology restart'],
  [
    'Rasterization',
    23,
    'u32 flags depthClamp discard polygonMode cull front bias; f32 biasConstant biasClamp biasSlope lineWidth',
  ],
  [
    'GraphicsPipeline',
    28,
    `u32 flags stageCount; Stage* stages; VertexInput* vertexInput; InputAssembly* inputAssembly;
    any* tessellation viewport; Rasterization* rasterization; any* multisample depthStencil blend dynamic;
    u64 layout renderPass; u32 subpass; u64 base; u32 baseIndex`,
  ],
  ['ComputePipeline', 29, 'u32 flags; Stage stage; u64 layout base; u32 baseIndex'],
  ['PipelineLayout', 30, 'u32 flags setCount; any* sets; u32 rangeCount; any* ranges'],
  [
    'Framebuffer',
    37,
    'u32 flags; u64 renderPass; u32 attachmentCount; any* attachments; u32 width height layers',
  ],
  [
    'RenderPass',
    38,
    'u32 flags attachmentCount; any* attachments; u32 subpassCount; Subpass* subpasses; u32 dependencyCount; any* dependencies',
  ],
  ['CommandPool', 39, 'u32 flags family'],
  ['Allocate', 40, 'u64 pool; u32 level count'],
  ['Inheritance', 41, 'u64 renderPass; u32 subpass; u64 framebuffer; u32 occlusion queryFlags statistics'],
  ['Begin', 42, 'u32 flags; Inheritance* inheritance'],
  ['RenderPassBegin', 43, 'u64 renderPass framebuffer; u32 x y width height clearCount; any* clears'],
  ['MemoryBarrier', 46, 'u32 fromAccess toAccess'],
  ['Vulkan12Features', 51, 'u32[36] before; u32 hostQueryReset timelineSemaphore; u32[9] after'],
  [
    'Present',
    1000001001,
    'u32 waitCount; u64* waits; u32 swapchainCount; u64* swapchains; u32* images results',
  ],
  [
    'Rendering',
    1000044000,
    'u32 flags x y width height layers viewMask colorCount; any* colors depth stencil',
  ],
  ['PipelineRendering', 1000044002, 'u32 viewMask colorCount; any* colors; u32 depth stencil'],
  ['DynamicRenderingFeatures', 1000044003, 'u32 enabled'],
  [
    'InheritanceRendering',
    1000044004,
    'u32 flags viewMask colorCount; any* colors; u32 depth stencil samples',
  ],
  [
    'Multiview',
    1000053000,
    'u32 subpassCount; u32* viewMasks; u32 dependencyCount; any* offsets; u32 maskCount; any* masks',
  ],
  ['MultiviewFeatures', 1000053001, 'u32 enabled geometry tessellation'],
  [
    'DeviceGroupSubmit',
    1000060005,
    'u32 waitCount; u32* waits; u32 bufferCount; u32* masks; u32 signalCount; u32* signals',
  ],
  ['ObjectName', 1000128000, 'u32 objectType; u64 handle; str name'],
  ['Label', 1000128002, 'str name; f32[4] color'],
  ['ProtectedSubmit', 1000145000, 'u32 enabled'],
  ['TimeDomain', 1000184000, 'u32 domain'],
  ['TimelineFeatures', 1000207000, 'u32 enabled'],
  ['SemaphoreType', 1000207002, 'u32 timeline; u64 value'],
  ['TimelineSubmit', 1000207003, 'u32 waitCount; u64* waits; u32 signalCount; u64* signals'],
  ['SemaphoreSignal', 1000207005, 'u64 semaphore value'],
  ['HostQueryResetFeatures', 1000261000, 'u32 enabled'],
  ['SemaphoreSubmit', 1000314005, 'u64 semaphore value stages; u32 device'],
  ['BufferSubmit', 1000314006, 'u64 buffer; u32 deviceMask'],
  [
    'Submit2',
    1000314004,
    'u32 flags waitCount; SemaphoreSubmit* waits; u32 bufferCount; BufferSubmit* buffers; u32 signalCount; SemaphoreSubmit* signals',
  ],
  ['Synchronization2Features', 1000314007, 'u32 enabled'],
  [
    'Shader',
    1000482002,
    'u32 flags stage nextStage codeType; size bytes; u32* code; str entryPoint; u64[5] rest',
  ],
  // Known to the simulated driver alone.
  ['Future', 1000999000, 'u64 payload'],
]) {
  define(name, `u32 sType; any* next; ${fields}`);
  STRUCTURE_TYPES.set(name, sType);
}

/** A structure with its sType, and behind it a pNext chain of `[name, fields]` links. */
function info(name, fields = {}, chain = []) {
  const [link, ...rest] = chain;
  const next = link ? koffi.as(info(link[0], link[1], rest), `${link[0]} *`) : null;
  return { sType: STRUCTURE_TYPES.get(name), next, ...fields };
}

module.exports = { info, type };
