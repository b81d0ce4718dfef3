// Vulkan's commands, looked up through the system's loader.
const koffi = require('koffi');
const { type } = require('./structures');

const LOADERS = { win32: 'vulkan-1.dll', darwin: 'libvulkan.1.dylib' };
const loader = koffi.load(LOADERS[process.platform] ?? 'libvulkan.so.1');
const getInstanceProcAddr = loader.func('void *vkGetInstanceProcAddr(uint64_t, const char *)');
const getDeviceProcAddr = loader.func('void *vkGetDeviceProcAddr(uint64_t, const char *)');

/** Parameter types. `any*` takes a typed array, for results, or null. */
const PARAMETERS = {
  CreateInstance: 'Instance* any* any*',
  DestroyInstance: 'u64 any*',
  EnumeratePhysicalDevices: 'u64 any* any*',
  EnumerateDeviceExtensionProperties: 'u64 str any* any*',
  GetPhysicalDeviceProperties: 'u64 any*',
  GetPhysicalDeviceQueueFamilyProperties: 'u64 any* any*',
  GetPhysicalDeviceMemoryProperties: 'u64 any*',
  CreateDevice: 'u64 Device* any* any*',
  DestroyDevice: 'u64 any*',
  GetDeviceQueue: 'u64 u32 u32 any*',
  DeviceWaitIdle: 'u64',
  QueueWaitIdle: 'u64',
  QueueSubmit: 'u64 u32 Submit* u64',
  QueueSubmit2: 'u64 u32 Submit2* u64',
  QueuePresentKHR: 'u64 Present*',
  QueueBeginDebugUtilsLabelEXT: 'u64 Label*',
  QueueEndDebugUtilsLabelEXT: 'u64',
  SetDebugUtilsObjectNameEXT: 'u64 ObjectName*',
  GetCalibratedTimestampsEXT: 'u64 u32 TimeDomain* any* any*',
  AllocateMemory: 'u64 Memory* any* any*',
  FreeMemory: 'u64 u64 any*',
  GetBufferMemoryRequirements: 'u64 u64 any*',
  BindBufferMemory: 'u64 u64 u64 u64',
  CreateComputePipelines: 'u64 u64 u32 ComputePipeline* any* any*',
  CreateGraphicsPipelines: 'u64 u64 u32 GraphicsPipeline* any* any*',
  DestroyPipeline: 'u64 u64 any*',
  ResetFences: 'u64 u32 u64*',
  WaitForFences: 'u64 u32 u64* u32 u64',
  GetFenceStatus: 'u64 u64',
  GetFenceFdKHR: 'u64 FenceGetFd* any*',
  SignalSemaphore: 'u64 SemaphoreSignal*',
  ResetQueryPool: 'u64 u64 u32 u32',
  GetQueryPoolResults: 'u64 u64 u32 u32 size any* u64 u32',
  ResetCommandPool: 'u64 u64 u32',
  AllocateCommandBuffers: 'u64 Allocate* any*',
  FreeCommandBuffers: 'u64 u64 u32 u64*',
  BeginCommandBuffer: 'u64 Begin*',
  EndCommandBuffer: 'u64',
  ResetCommandBuffer: 'u64 u32',
  CmdBindPipeline: 'u64 u32 u64',
  CmdDispatch: 'u64 u32 u32 u32',
  CmdDispatchIndirect: 'u64 u64 u64',
  CmdDraw: 'u64 u32 u32 u32 u32',
  CmdFillBuffer: 'u64 u64 u64 u64 u32',
  CmdCopyBuffer: 'u64 u64 u64 u32 BufferCopy*',
  CmdPipelineBarrier: 'u64 u32 u32 u32 u32 MemoryBarrier* u32 any* u32 any*',
  CmdExecuteCommands: 'u64 u32 u64*',
  CmdBeginRenderPass: 'u64 RenderPassBegin* u32',
  CmdNextSubpass: 'u64 u32',
  CmdEndRenderPass: 'u64',
  CmdBeginRendering: 'u64 Rendering*',
  CmdEndRendering: 'u64',
  CmdBeginDebugUtilsLabelEXT: 'u64 Label*',
  CmdEndDebugUtilsLabelEXT: 'u64',
  CmdResetQueryPool: 'u64 u64 u32 u32',
  CmdWriteTimestamp: 'u64 u32 u64 u32',
  CmdBeginVideoCodingKHR: 'u64 any*',
  CmdEndVideoCodingKHR: 'u64 any*',
  CmdBeginQuery: 'u64 u64 u32 u32',
  CmdEndQuery: 'u64 u64 u32',
  CmdBeginPerTileExecutionQCOM: 'u64 any*',
  CmdEndPerTileExecutionQCOM: 'u64 any*',
  CreateShadersEXT: 'u64 u32 Shader* any* any*',
  CmdBindShadersEXT: 'u64 u32 u32* u64*',
  CmdFutureWorkSIM: 'u64 u64 u32',
  CmdFutureWideWorkSIM: 'u64 u32 u64 u32 u64 u32 u64 u32 u64 u32 u64 f32',
};
for (const name of 'Buffer CommandPool Fence Framebuffer PipelineLayout QueryPool RenderPass Semaphore ShaderModule'.split(
  ' ',
)) {
  PARAMETERS[`Create${name}`] = `u64 ${name}* any* any*`;
  PARAMETERS[`Destroy${name}`] = 'u64 u64 any*';
}

const prototypes = new Map();

/** Each command returns an int, which means nothing for those that return void. */
function bind(name, pointer) {
  if (!pointer) throw new Error(`vk${name} is not available`);
  if (!prototypes.has(name)) {
    prototypes.set(name, koffi.proto(`vk${name}`, 'int', PARAMETERS[name].split(' ').map(type)));
  }
  return koffi.decode(pointer, prototypes.get(name));
}

/** An object on which `.CmdDispatch` is vkCmdDispatch, looked up on first use. */
function table(lookUp) {
  const found = {};
  return new Proxy(found, { get: (_, name) => (found[name] ??= bind(name, lookUp(`vk${name}`))) });
}

const instanceCommands = (instance) => table((name) => getInstanceProcAddr(instance, name));
const deviceCommands = (device) => table((name) => getDeviceProcAddr(device, name));

/** Any command by its whole name, as a function of a command buffer that passes 0 for all else. */
function withoutArguments(device, name) {
  const zeros = Array(16).fill(0);
  if (!prototypes.has('')) prototypes.set('', koffi.proto('vkCmdAny', 'void', Array(17).fill('uint64_t')));
  const command = koffi.decode(getDeviceProcAddr(device, name), prototypes.get(''));
  return (buffer) => command(buffer, ...zeros);
}

function check(result) {
  if (result !== 0) throw new Error(`Vulkan returned ${result}`);
}

/** Calls `create` with room for a handle, and returns the handle. */
function created(create) {
  const out = new BigUint64Array(1);
  check(create(out));
  return out[0];
}

/** Vulkan's two-call enumeration of a structure or a scalar type. */
function enumerate(name, list) {
  const count = new Uint32Array(1);
  list(count, null);
  const bytes = Buffer.alloc(count[0] * koffi.sizeof(type(name)));
  list(count, bytes);
  return Array.from(koffi.decode(bytes, type(name), count[0]));
}

module.exports = { check, created, deviceCommands, enumerate, instanceCommands, withoutArguments };
