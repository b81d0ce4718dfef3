// Kernels that stream through more memory than a GPU's caches hold.

import { type Allocate, BufferUsage, createChecked, type Device, oncePerDevice } from './device';
import { createKernel, WORKGROUP_SIZE } from './kernel';

/** By default WebGPU binds at most 128 MiB of a buffer, which some caches can hold. So the memory is four buffers. */
const BUFFERS = ['a', 'b', 'c', 'd'];
const BYTES_PER_INVOCATION = 16 * BUFFERS.length;

/** WebGPU does not tell the size of a cache. This is twice the size of a very large one. */
const FLUSH_BYTES = 256 * 2 ** 20;

const CODE = `
${BUFFERS.map((name, i) => `@group(0) @binding(${i}) var<storage, read_write> ${name}: array<vec4u>;`).join('\n')}

fn noise(index: u32) -> vec4u {
  var x = (4 * index + vec4u(1, 2, 3, 4)) * 0x9e3779b1u;
  x = (x ^ (x >> vec4u(15))) * 0x85ebca6bu;
  return x ^ (x >> vec4u(13));
}

// Some GPUs compress memory, and would move zeros faster than their bus allows.
@compute @workgroup_size(${WORKGROUP_SIZE}) fn fillMemory(@builtin(global_invocation_id) id: vec3u) {
  ${BUFFERS.map((name, i) => `${name}[id.x] = noise(4 * id.x + ${i});`).join('\n  ')}
}

// The store practically never happens, but without it the compiler would remove the loads.
@compute @workgroup_size(${WORKGROUP_SIZE}) fn readMemory(@builtin(global_invocation_id) id: vec3u) {
  let sum = a[id.x] + b[id.x] + c[id.x] + d[id.x];
  if (((sum.x ^ sum.y) + (sum.z ^ sum.w)) == 1) { a[id.x] = sum; }
}

@compute @workgroup_size(${WORKGROUP_SIZE}) fn copyMemory(@builtin(global_invocation_id) id: vec3u) {
  let first = a[id.x];
  let second = b[id.x];
  c[id.x] = first;
  d[id.x] = second;
}`;

/** Submits this many passes over the memory. A pass reads or writes each byte once. */
type SubmitPasses = (passes: number) => void;

/**
 * Allocates `bytes`, a power of two of at most 512 MiB, and submits work that fills them with noise. Returns a
 * function that compiles a kernel over that memory.
 */
export function createMemoryKernels(
  device: Device,
  allocate: Allocate,
  bytes: number,
): (entryPoint: 'readMemory' | 'copyMemory') => SubmitPasses {
  const buffers = BUFFERS.map(() => allocate(bytes / BUFFERS.length, BufferUsage.Storage));
  const workgroups = bytes / BYTES_PER_INVOCATION / WORKGROUP_SIZE;
  createKernel(device, CODE, 'fillMemory', buffers)(workgroups);
  return (entryPoint) => {
    const submit = createKernel(device, CODE, entryPoint, buffers);
    return (passes) => submit(workgroups, passes);
  };
}

/**
 * Returns a function that submits work which pushes everything else out of the device's caches. That work only reads,
 * because writing would leave changed lines in the cache, and the measured work would pay for storing them. Its
 * memory lives as long as the device.
 */
export const cacheFlushOf = oncePerDevice(async (device) => {
  const { value: read } = await createChecked(
    device,
    'the cache flush',
    'It needs 256 MiB of GPU memory. Free some, or pass a function of your own as coldCache.',
    (allocate) => createMemoryKernels(device, allocate, FLUSH_BYTES)('readMemory'),
  );
  return (): void => read(1);
});
