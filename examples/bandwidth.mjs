// Measures how much of the GPU's memory bandwidth a WebGPU kernel reaches, at several sizes, with warm and cold caches.
//   node examples/bandwidth.mjs [--mebibytes 1,16,128] [--save FILE]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createGpuTracer, webgpuFlags } from 'gpu-tracer';
import { formatMeasurements, measureAxes } from 'gpu-tracer/bench';
import { create, globals } from 'webgpu';

const options = { mebibytes: { type: 'string', default: '1,16,128' }, save: { type: 'string' } };
const { mebibytes, save } = parseArgs({ options }).values;
const sizes = mebibytes.split(',').map(Number);
if (!sizes.every((size) => Number.isInteger(size) && size >= 1 && size <= 128))
  throw new Error('Each size must be a whole number from 1 to 128.');

const tracer = createGpuTracer(); // Before the device is created.
globalThis.gpu = create(webgpuFlags);
const adapter = await globalThis.gpu.requestAdapter();
if (!adapter) throw new Error('WebGPU finds no GPU. Run `npx gpu-tracer doctor`.');
const device = await adapter.requestDevice();

const code = `
  @group(0) @binding(0) var<storage, read_write> values: array<vec4f>;
  @compute @workgroup_size(256) fn negate(@builtin(global_invocation_id) id: vec3u) { values[id.x] = -values[id.x]; }`;
const pipeline = device.createComputePipeline({
  layout: 'auto',
  compute: { module: device.createShaderModule({ code }) },
});

/** Called once for each combination of the axes. */
function prepare({ MiB, cold }) {
  const size = MiB * 2 ** 20;
  const buffer = device.createBuffer({ size, usage: globals.GPUBufferUsage.STORAGE, mappedAtCreation: true });
  // Some GPUs compress memory, and move zeros faster than real data.
  new Float32Array(buffer.getMappedRange()).forEach((_, i, values) => (values[i] = Math.random()));
  buffer.unmap();
  const entries = [{ binding: 0, resource: { buffer } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return {
    iteration() {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(size / 16 / 256);
      pass.end();
      device.queue.submit([encoder.finish()]);
    },
    bytes: 2 * size, // Each byte is read and written.
    coldCache: cold && device,
    dispose: () => buffer.destroy(),
  };
}

const axes = { MiB: sizes, cold: [false, true] };
const measurements = await measureAxes(tracer, 'negate', axes, prepare, { peak: device });
console.log(formatMeasurements(measurements));
if (save) writeFileSync(save, JSON.stringify(measurements));
await tracer.close();
device.destroy();
