// Benchmarks on a real WebGPU device. It runs the scenario that its argument names, and prints the result as JSON.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { createGpuTracer } from 'gpu-tracer';
import { measure, measurePeak } from 'gpu-tracer/bench';

const examples = createRequire(new URL('../../examples/package.json', import.meta.url));
const tracer = createGpuTracer();
const { create, globals } = await import(pathToFileURL(examples.resolve('webgpu')));
const { GPUBufferUsage: Usage, GPUTextureUsage } = globals;
globalThis.gpu = create([]);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const errors = [];
device.onuncapturederror = ({ error }) => errors.push(error.message);

/** A buffer of noise, and a function that submits a kernel which reads and writes all of it. */
function negation(size) {
  const code = `@group(0) @binding(0) var<storage, read_write> values: array<vec4u>;
    @compute @workgroup_size(256) fn negate(@builtin(global_invocation_id) id: vec3u) {
      values[id.x] = ~values[id.x];
    }`;
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const buffer = device.createBuffer({ size, usage: Usage.STORAGE | Usage.COPY_DST });
  const noise = new Uint32Array(size / 4).map(() => Math.random() * 2 ** 32);
  device.queue.writeBuffer(buffer, 0, noise);
  const entries = [{ binding: 0, resource: { buffer } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const work = () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(size / 16 / 256);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
  return { buffer, work };
}

const BRIEF = { maxTimeMs: 0, minSamples: 1 };
const workOf = ({ zones }) =>
  zones.filter(({ kind }) => kind === 'dispatch' || kind === 'copy').map(({ kind }) => kind);

const SCENARIOS = {
  /** The kinds of work that are timed when each way to upload is in the iteration, in setup, and in teardown. */
  async uploads() {
    const { buffer, work } = negation(4096);
    const texture = device.createTexture({ size: [4, 4], format: 'r8uint', usage: GPUTextureUsage.COPY_DST });
    const data = new Uint8Array(16);
    const uploads = {
      writeBuffer: () => device.queue.writeBuffer(buffer, 0, data),
      writeTexture: () => device.queue.writeTexture({ texture }, data, { bytesPerRow: 4 }, [4, 4]),
      mappedAtCreation: () =>
        device.createBuffer({ size: 16, usage: Usage.STORAGE, mappedAtCreation: true }).unmap(),
    };
    const timed = async (iteration, steps) =>
      workOf(await measure(tracer, 'upload', iteration, { ...BRIEF, ...steps }));
    const kinds = {};
    for (const [name, upload] of Object.entries(uploads)) {
      kinds[name] = {
        iteration: await timed(() => (upload(), work())),
        setup: await timed(work, { setup: upload }),
        teardown: await timed(work, { teardown: upload }),
      };
    }
    return kinds;
  },

  async coldAndPeak() {
    const options = { ...BRIEF, bytes: 8192, flops: 1, coldCache: device, peak: device };
    const measurement = await measure(tracer, 'negate', negation(4096).work, options);
    return { measurement, peak: await measurePeak(tracer, device) };
  },

  async destroyed() {
    device.destroy();
    return measurePeak(tracer, device).catch(({ code }) => code);
  },

  /** For a real GPU: a kernel whose data fits its cache, and one whose data does not. */
  async caches() {
    const run = (size, coldCache) =>
      measure(tracer, 'negate', negation(size).work, { bytes: 2 * size, peak: device, coldCache });
    return {
      warm: await run(2 ** 21, false),
      cold: await run(2 ** 21, device),
      large: await run(2 ** 27, device),
    };
  },
};

const result = await SCENARIOS[process.argv[2]]();
console.log(`\nresult: ${JSON.stringify({ result, errors })}`);
await tracer.close();
device.destroy();
