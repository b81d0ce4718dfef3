// Rounds of four requests, whose command buffers go into one submission. The request with the index 22 is large.
// Usage: node batching-app.mjs [TRACE] [DETAIL]
import { createGpuTracer, webgpuFlags } from 'gpu-tracer';
import { create } from 'webgpu';

const [output, detail] = process.argv.slice(2);
const tracer = createGpuTracer({ output, detail });
globalThis.gpu = create(webgpuFlags);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const code = `@group(0) @binding(0) var<storage, read_write> v: array<f32, 64>;
  @compute @workgroup_size(64) fn score(@builtin(local_invocation_index) i: u32) {
    for (var k = 0; k < 500; k++) { v[i] = sin(v[i]) + 1; }
  }`;
const pipeline = device.createComputePipeline({
  layout: 'auto',
  compute: { module: device.createShaderModule({ code }) },
});
const STORAGE = 0x80;
const resource = { buffer: device.createBuffer({ size: 256, usage: STORAGE }) };
const group = device.createBindGroup({
  layout: pipeline.getBindGroupLayout(0),
  entries: [{ binding: 0, resource }],
});

function encode(workgroups) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(workgroups);
  pass.end();
  return encoder.finish();
}

function submit(buffers) {
  device.queue.submit(buffers);
  return device.queue.onSubmittedWorkDone();
}

await submit([encode(1)]);
for (let round = 0; round < 8; round++) {
  const buffers = [];
  let done;
  const request = (index) =>
    tracer.zone('request', () => {
      buffers.push(encode(4 * round + index === 22 ? 4000 : 1));
      return (done ??= Promise.resolve().then(() => submit(buffers)));
    });
  await Promise.all([0, 1, 2, 3].map(request));
}
await tracer.close();
device.destroy();
