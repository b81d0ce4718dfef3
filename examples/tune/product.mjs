// Multiplies two matrices in the plainest way, and prints one element. docs/guides/kernels.md makes it fast.
import { create, globals } from 'webgpu';

globalThis.gpu = create([]); // It must stay reachable for as long as the device is in use.
const adapter = await globalThis.gpu.requestAdapter();
const device = await adapter.requestDevice();
const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;

const N = adapter.info.isFallbackAdapter ? 128 : 2048;
const code = `override N: u32;
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

@compute @workgroup_size(16, 16)
fn product(@builtin(global_invocation_id) id: vec3u) {
  let row = id.x;
  let column = id.y;
  var sum = 0.0;
  for (var k = 0u; k < N; k++) {
    sum += a[row * N + k] * b[k * N + column];
  }
  c[row * N + column] = sum;
}
`;
const pipeline = device.createComputePipeline({
  layout: 'auto',
  compute: { module: device.createShaderModule({ code }), constants: { N } },
});
const [a, b, c] = [0, 1, 2].map(() =>
  device.createBuffer({ size: 4 * N * N, usage: STORAGE | COPY_SRC | COPY_DST }),
);
for (const [buffer, wave] of [
  [a, Math.sin],
  [b, Math.cos],
]) {
  const values = Float32Array.from({ length: N * N }, (_, i) => wave((i * i) % 1009));
  device.queue.writeBuffer(buffer, 0, values);
}
const entries = [a, b, c].map((buffer, binding) => ({ binding, resource: { buffer } }));
const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
const element = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });

const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, group);
for (let i = 0; i < 20; i++) pass.dispatchWorkgroups(N / 16, N / 16);
pass.end();
encoder.copyBufferToBuffer(c, 0, element, 0, 4);
device.queue.submit([encoder.finish()]);
await element.mapAsync(globals.GPUMapMode.READ);
console.log(new Float32Array(element.getMappedRange())[0]);
device.destroy();
