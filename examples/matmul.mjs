// Benchmarks a naive and a tiled matrix multiply in WebGPU, after checking that both are right.
//   node examples/matmul.mjs [--sizes 256,512,1024,2048] [--save FILE]
// Save a run before a change and one after it, and `gpu-tracer diff` says what the change did.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createGpuTracer, webgpuFlags } from 'gpu-tracer';
import { formatMeasurements, measure } from 'gpu-tracer/bench';
import { create, globals } from 'webgpu';

const options = { sizes: { type: 'string', default: '256,512,1024,2048' }, save: { type: 'string' } };
const { sizes, save } = parseArgs({ options }).values;
const { GPUBufferUsage: Usage, GPUMapMode } = globals;

const tracer = createGpuTracer(); // Before the device is created.
globalThis.gpu = create(webgpuFlags);
const adapter = await globalThis.gpu.requestAdapter();
if (!adapter) throw new Error('WebGPU finds no GPU. Run `npx gpu-tracer doctor`.');
const device = await adapter.requestDevice();

const module = device.createShaderModule({
  code: `
    override N: u32;
    @group(0) @binding(0) var<storage> a: array<f32>;
    @group(0) @binding(1) var<storage> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> c: array<f32>;

    // Each thread makes one element, and reads a whole row and a whole column for it.
    @compute @workgroup_size(16, 16) fn naive(@builtin(global_invocation_id) id: vec3u) {
      var sum = 0.0;
      for (var k = 0u; k < N; k++) { sum += a[id.y * N + k] * b[k * N + id.x]; }
      c[id.y * N + id.x] = sum;
    }

    // Each workgroup makes 64 × 64 elements from tiles that it loads once, and each thread 4 × 4 of them.
    var<workgroup> tileA: array<array<vec4f, 16>, 16>;
    var<workgroup> tileB: array<array<vec4f, 16>, 16>;
    @compute @workgroup_size(16, 16) fn tiled(
      @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u,
    ) {
      let row = 4 * id.y;
      let column = 4 * id.x;
      var sum = mat4x4f();
      for (var start = 0u; start < N; start += 16) {
        let i = row * N + start + local.x;
        let j = (start + local.y) * N + column;
        tileA[local.y][local.x] = vec4f(a[i], a[i + N], a[i + 2 * N], a[i + 3 * N]);
        tileB[local.y][local.x] = vec4f(b[j], b[j + 1], b[j + 2], b[j + 3]);
        workgroupBarrier();
        for (var k = 0; k < 16; k++) {
          let x = tileA[local.y][k];
          let y = tileB[k][local.x];
          sum += mat4x4f(x.x * y, x.y * y, x.z * y, x.w * y);
        }
        workgroupBarrier();
      }
      for (var i = 0u; i < 16; i++) { c[(row + i / 4) * N + column + i % 4] = sum[i / 4][i % 4]; }
    }`,
});
const BLOCK = { naive: 16, tiled: 64 };

function upload(values) {
  const buffer = device.createBuffer({
    size: values.byteLength,
    usage: Usage.STORAGE | Usage.COPY_DST | Usage.COPY_SRC,
  });
  device.queue.writeBuffer(buffer, 0, values);
  return buffer;
}

async function download(buffer) {
  const readable = device.createBuffer({ size: buffer.size, usage: Usage.MAP_READ | Usage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, readable, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await readable.mapAsync(GPUMapMode.READ);
  return new Float32Array(readable.getMappedRange().slice(0));
}

/** A function that submits one multiplication. */
function multiplier(entryPoint, N, buffers) {
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module, entryPoint, constants: { N } },
  });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(N / BLOCK[entryPoint], N / BLOCK[entryPoint]);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}

/** Checks every element at little cost: for a random v, C·v must be A·(B·v). Small integers keep it exact. */
function check(name, N, a, b, c) {
  const times = (matrix, v) => v.map((_, row) => v.reduce((sum, x, k) => sum + matrix[row * N + k] * x, 0));
  const v = Array.from({ length: N }, () => 1 + Math.floor(Math.random() * 1000));
  if (`${times(c, v)}` !== `${times(a, times(b, v))}`) throw new Error(`${name} gives a wrong product.`);
}

const measurements = [];
for (const N of sizes.split(',').map(Number)) {
  if (!(N > 0 && N % 64 === 0)) throw new Error('Each size must be a multiple of 64.');
  const [a, b] = [0, 1].map(() => new Float32Array(N * N).map(() => Math.floor(Math.random() * 9) - 4));
  for (const kernel of ['naive', 'tiled']) {
    const name = `${kernel} ${N}`;
    const buffers = [a, b, new Float32Array(N * N)].map(upload);
    const multiply = multiplier(kernel, N, buffers);
    multiply();
    check(name, N, a, b, await download(buffers[2]));
    measurements.push(await measure(tracer, name, multiply, { flops: 2 * N ** 3 }));
    for (const buffer of buffers) buffer.destroy();
  }
}

console.log(formatMeasurements(measurements));
if (save) writeFileSync(save, JSON.stringify(measurements));
await tracer.close();
device.destroy();
