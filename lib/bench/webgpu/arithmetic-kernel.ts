// A kernel that does almost nothing but fused multiply-adds of 32-bit floats.

import { type Allocate, BufferUsage, type Device } from './device';
import { createKernel, type SubmitKernel, WORKGROUP_SIZE } from './kernel';

/** Four vectors make 16 chains that do not wait for each other, which hides the latency of an instruction. */
const VECTORS = ['a', 'b', 'c', 'd'];
/** Each round of the loop has this many steps, so that the loop's own instructions hardly count. */
const STEPS = 32;
const ROUNDS = 16;

/** A fused multiply-add counts as two operations, as it does on a data sheet. */
export const FLOPS_PER_WORKGROUP = 2 * 4 * VECTORS.length * STEPS * ROUNDS * WORKGROUP_SIZE;

// A step is x * x - 1.9. It is not linear, so a compiler cannot merge two steps into one. From a start in [0, 1) it
// stays within ±1.9, so there are no infinities, and the store never happens. Each chain has its own start, which
// differs between invocations, and the number of rounds is not known to the compiler.
const STEP = VECTORS.map((x) => `${x} = fma(${x}, ${x}, vec4f(-1.9));`).join(' ');
const CODE = `
@group(0) @binding(0) var<uniform> rounds: u32;
@group(0) @binding(1) var<storage, read_write> result: f32;

@compute @workgroup_size(${WORKGROUP_SIZE}) fn multiplyAdd(@builtin(global_invocation_id) id: vec3u) {
  let start = f32((id.x + id.y) % 4096) / 8192 + vec4f(0.01, 0.02, 0.03, 0.04);
  ${VECTORS.map((x, i) => `var ${x} = start + ${i / 10};`).join(' ')}
  for (var i = 0u; i < rounds; i++) {
    ${Array<string>(STEPS).fill(STEP).join('\n    ')}
  }
  let sum = dot(${VECTORS.join(' + ')}, vec4f(1));
  if (sum > 1000) { result = sum; }
}`;

export function createArithmeticKernel(device: Device, allocate: Allocate): SubmitKernel {
  const rounds = allocate(16, BufferUsage.Uniform | BufferUsage.CopyDestination);
  device.queue.writeBuffer(rounds, 0, Uint32Array.of(ROUNDS));
  return createKernel(device, CODE, 'multiplyAdd', [rounds, allocate(16, BufferUsage.Storage)]);
}
