// slow.mjs, with its five mistakes mended.
import { create, globals } from 'webgpu';

globalThis.gpu = create([]); // It must stay reachable for as long as the device is in use.
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;

const PIXELS = 1 << 15;
const WORKGROUP = 64;
const code = `
  @group(0) @binding(0) var<storage, read> weights: array<f32>;
  @group(0) @binding(1) var<storage, read_write> image: array<f32>;
  @compute @workgroup_size(${WORKGROUP}) fn blur(@builtin(global_invocation_id) id: vec3u) {
    var sum = 0.0;
    for (var tap = 0u; tap < 32u; tap++) { sum += weights[32u * id.x + tap]; }
    image[id.x] = sum;
  }`;
const table = Float32Array.from({ length: 32 * PIXELS }, (_, i) => i % 7);
const weights = device.createBuffer({ label: 'weights', size: table.byteLength, usage: STORAGE | COPY_DST });
const pixel = device.createBuffer({ label: 'pixel', size: 4, usage: MAP_READ | COPY_DST });

const module = device.createShaderModule({ code });
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
const image = device.createBuffer({ label: 'image', size: 4 * PIXELS, usage: STORAGE | COPY_SRC });
device.queue.writeBuffer(weights, 0, table);
const entries = [weights, image].map((buffer, binding) => ({ binding, resource: { buffer } }));
const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

for (let step = 0; step < 40; step++) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(PIXELS / WORKGROUP);
  pass.end();
  encoder.copyBufferToBuffer(image, 0, pixel, 0, 4);
  device.queue.submit([encoder.finish()]);
}
await pixel.mapAsync(globals.GPUMapMode.READ);
console.log(new Float32Array(pixel.getMappedRange())[0]);
device.destroy();
