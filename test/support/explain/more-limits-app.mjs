// Kernels as people write them, for a large GPU. The argument names one, and KERNELS says what holds each back.
import { gpu, GPUBufferUsage } from './dawn.mjs';
import { KERNELS, ITEMS } from './more-limits.js';

const label = process.argv[2];
const { body, size = '256', groups = [ITEMS / 256], before = '' } = KERNELS[label];
const device = await (await gpu.requestAdapter()).requestDevice();
const code = `@group(0) @binding(0) var<storage> source: array<f32>;
@group(0) @binding(1) var<storage, read_write> sink: array<f32>;
@group(0) @binding(2) var<storage, read_write> bins: array<atomic<u32>, 256>;
${before}
@compute @workgroup_size(${size})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  _ = &source; _ = &sink; _ = &bins;
  ${body}
}`;
const pipeline = device.createComputePipeline({
  label,
  layout: 'auto',
  compute: { module: device.createShaderModule({ code }) },
});
const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
const buffers = [4 * ITEMS, 4 * ITEMS, 1024].map((size) => device.createBuffer({ size, usage }));
device.queue.writeBuffer(buffers[0], 0, Float32Array.from({ length: ITEMS }, Math.random));
const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
pass.dispatchWorkgroups(...groups);
pass.end();
device.queue.submit([encoder.finish()]);
await device.queue.onSubmittedWorkDone();
device.destroy();
