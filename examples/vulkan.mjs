// Traces a program that owns its Vulkan device, here through koffi: it times two fills of a buffer.
//   node examples/vulkan.mjs
import { createGpuTracer } from 'gpu-tracer';
import koffi from 'koffi';

// Just enough of a binding. Every handle is 64 bits wide, and every structure starts with sType and pNext.
const loader = koffi.load(process.platform === 'win32' ? 'vulkan-1.dll' : 'libvulkan.so.1');
const [u32, u64, pointer] = ['uint32_t', 'uint64_t', 'void *'];
const argumentType = (value) => (typeof value === 'bigint' ? u64 : typeof value === 'number' ? u32 : pointer);

/** Calls a command. Bigints are passed in 64 bits, numbers in 32, and anything else by address. */
const vk = (name, ...args) => loader.func(name, 'int32_t', args.map(argumentType))(...args);

function check(result) {
  if (result !== 0) throw new Error(`Vulkan failed with VkResult ${result}`);
}

/** Calls a command whose last argument receives a handle. */
function create(name, ...args) {
  const handle = new BigUint64Array(1);
  check(vk(name, ...args, handle));
  return handle[0];
}

/** A structure in native memory, from its sType and its members in order. The members left out are zero. */
function info(sType, ...members) {
  const values = Object.fromEntries([sType, null, ...members].map((value, i) => [`m${i}`, value]));
  const type = koffi.struct(Object.fromEntries(Object.entries(values).map(([k, v]) => [k, argumentType(v)])));
  const memory = koffi.alloc('uint8_t', 128);
  koffi.encode(memory, type, values);
  return memory;
}

const SIZE = 16n << 20n;
const instance = create('vkCreateInstance', info(1), null);
const physicalDevices = new BigUint64Array(16);
check(vk('vkEnumeratePhysicalDevices', instance, Uint32Array.of(16), physicalDevices));
const [physicalDevice] = physicalDevices;
const priority = koffi.alloc('float', 1);
const device = create('vkCreateDevice', physicalDevice, info(3, 0, 1, info(2, 0, 0, 1, priority)), null);
const queues = new BigUint64Array(1);
vk('vkGetDeviceQueue', device, 0, 0, queues);
const [queue] = queues;

const buffer = create('vkCreateBuffer', device, info(12, 0, SIZE, /* TRANSFER_DST */ 2), null);
const needs = new BigUint64Array(3); // size, alignment, memoryTypeBits
vk('vkGetBufferMemoryRequirements', device, buffer, needs);
const memoryType = 31 - Math.clz32(Number(needs[2] & -needs[2]));
const memory = create('vkAllocateMemory', device, info(5, needs[0], memoryType), null);
check(vk('vkBindBufferMemory', device, buffer, memory, 0n));
const pool = create('vkCreateCommandPool', device, info(39), null);
const commandBuffer = create('vkAllocateCommandBuffers', device, info(40, pool, 0, 1));

// Tracing starts here.
const tracer = createGpuTracer({
  vulkan: { instance, physicalDevice, device, queues: [{ queue, family: 0, name: 'main' }] },
});

check(vk('vkBeginCommandBuffer', commandBuffer, info(42)));
const fill = (offset, size) => vk('vkCmdFillBuffer', commandBuffer, buffer, offset, size, 0);
tracer.zone('fill 1 MiB', () => fill(0n, 1n << 20n), { commandBuffer });
tracer.zone('fill 15 MiB', () => fill(1n << 20n, 15n << 20n), { commandBuffer });
check(vk('vkEndCommandBuffer', commandBuffer));

const commandBuffers = koffi.alloc(u64, 1);
koffi.encode(commandBuffers, u64, commandBuffer);
const submitInfo = info(4, 0, null, null, 1, commandBuffers);
for (let run = 0; run < 5; run++) {
  check(tracer.submit(queue, [commandBuffer], () => vk('vkQueueSubmit', queue, 1, submitInfo, 0n)));
  check(vk('vkQueueWaitIdle', queue));
}

const zones = await tracer.close(); // After this the device may be destroyed.
console.table(zones.summary(), ['name', 'count', 'totalNs', 'medianNs']);

vk('vkDestroyCommandPool', device, pool, null);
vk('vkDestroyBuffer', device, buffer, null);
vk('vkFreeMemory', device, memory, null);
vk('vkDestroyDevice', device, null);
vk('vkDestroyInstance', instance, null);
