// A WebGPU program that is held back by the causes named in its arguments, as in `javascript:12 sleep:6`. Each frame
// spends about that many milliseconds on each. It prints the share of the time that each took, by its own clock.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const examples = createRequire(new URL('../../examples/package.json', import.meta.url));
const { create, globals } = await import(pathToFileURL(examples.resolve('webgpu')));
const { GPUBufferUsage: Usage, GPUMapMode } = globals;
const RUN_MS = 1500;

// Dawn frees its instance when this object is collected.
globalThis.gpu = create([]);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const data = device.createBuffer({ size: 8 << 20, usage: Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST });
const result = device.createBuffer({ size: 4, usage: Usage.MAP_READ | Usage.COPY_DST });

function createKernel(name, rounds, { salt = 1, padding = 0 } = {}) {
  const code = `
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(64) fn ${name}(@builtin(global_invocation_id) id: vec3u) {
      var x = data[id.x];
      var unused = x;
      ${'unused = unused * 31u + (x >> 3u);\n'.repeat(padding)}
      for (var i = 0u; i < ${rounds}u; i++) { x = (x ^ (x >> 11u)) * 69069u + ${salt}u; }
      data[id.x] = x;
    }`;
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const entries = [{ binding: 0, resource: { buffer: data } }];
  return { pipeline, group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
}

function submit({ pipeline, group }, groups = 1) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(groups);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

const [tiny, heavy] = [createKernel('tiny', 1), createKernel('heavy', 50_000)];
const bytes = new Uint8Array(data.size).fill(1);
const kept = [];
let [state, heavyGroups] = [0, 8];
setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

function updateScene() {
  for (let i = 0; i < 100_000; i++) state = (Math.imul(state, 31) + i) | 0;
}

/** Each does a little of its cause. */
const steps = {
  javascript: updateScene,
  sleep: (ms) => sleep(ms),
  compile: () => createKernel('generated', 1, { salt: ++state >>> 0, padding: 200 }),
  upload: () => device.queue.writeBuffer(data, 0, bytes),
  allocation() {
    device.createBuffer({ size: 32 << 20, usage: Usage.MAP_WRITE, mappedAtCreation: true }).destroy();
    // Dawn frees the memory in a later submit.
    submit(tiny);
  },
  leak: () => sleep(1, kept.push(device.createBuffer({ size: 1 << 17, usage: Usage.STORAGE }))),
  gc() {
    while (kept.length < 300_000) kept.push({ state });
    collect();
  },
  // It grows until it takes a few milliseconds, which on a large GPU needs many workgroups.
  async gpu() {
    const fromMs = performance.now();
    submit(heavy, heavyGroups);
    await device.queue.onSubmittedWorkDone();
    if (performance.now() - fromMs < 4) heavyGroups = Math.min(2 * heavyGroups, data.size / 256);
  },
  // It runs no kernel: on a software driver even the smallest takes about as long as the wait for it.
  async readback() {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(data, 0, result, 0, 4);
    device.queue.submit([encoder.finish()]);
    await result.mapAsync(GPUMapMode.READ);
    result.unmap();
  },
};

const planted = process.argv.slice(2).map((word) => word.split(':'));
const spentMs = Object.fromEntries(planted.map(([cause]) => [cause, 0]));
const startMs = performance.now();
submit(tiny);
while (performance.now() - startMs < RUN_MS) {
  for (const [cause, ms] of planted) {
    const fromMs = performance.now();
    do await steps[cause](Number(ms));
    while (performance.now() - fromMs < Number(ms) - 1);
    spentMs[cause] += performance.now() - fromMs;
  }
  submit(tiny);
}
await device.queue.onSubmittedWorkDone();
const allMs = performance.now() - startMs;
console.log(JSON.stringify(Object.fromEntries(planted.map(([cause]) => [cause, spentMs[cause] / allMs]))));
device.destroy();
process.exit();
