// WebGPU programs that each make one mistake, or come close to one. A comment marks the line to blame.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const examples = createRequire(new URL('../../examples/package.json', import.meta.url));
const { create, globals } = await import(pathToFileURL(examples.resolve('webgpu')));
const { STORAGE, COPY_DST, MAP_READ } = globals.GPUBufferUsage;
const tracer = process.argv[2] === 'frames' && examples('gpu-tracer').createGpuTracer();

// Dawn frees its instance when this object is collected.
globalThis.gpu = create([]);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const { queue } = device;
const code = `
  const ONE = 1u;
  override SIZE: u32 = 64;
  @group(0) @binding(0) var<storage, read_write> data: array<u32>;
  @compute @workgroup_size(SIZE * ONE) fn add(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1; }`;
const module = device.createShaderModule({ code });
const describe = (SIZE = 64) => ({ layout: 'auto', compute: { module, constants: { SIZE } } });
const pipeline = device.createComputePipeline(describe());
const data = device.createBuffer({ label: 'data', size: 1 << 20, usage: STORAGE | COPY_DST });
const entriesOf = (buffer) => [{ binding: 0, resource: { buffer } }];
function bind(to, buffer = data) {
  const layout = to.getBindGroupLayout(0);
  return device.createBindGroup({ layout, entries: entriesOf(buffer) }); // bindGroups
}
const group = bind(pipeline);
const image = {
  label: 'image',
  size: [128, 128],
  format: 'rgba8unorm',
  usage: globals.GPUTextureUsage.COPY_DST,
};

function step({ kernel = pipeline, bound = group, workgroups = 256, count = 1, counts } = {}) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(kernel);
  pass.setBindGroup(0, bound);
  if (counts) pass.dispatchWorkgroupsIndirect(counts, 0);
  else for (let i = 0; i < count; i++) pass.dispatchWorkgroups(workgroups); // tiny smallOverride
  pass.end();
  queue.submit([encoder.finish()]);
}

/** Calls `action` before each of some steps, and never waits for the GPU. */
async function steps(action, count = 40) {
  for (let i = 0; i < count; i++) step(await action(i));
}

async function collectGarbage() {
  for (let i = 0; i < 3; i++) await sleep(10, globalThis.gc());
}

function drawFrames() {
  const format = 'rgba8unorm';
  const usage = globals.GPUTextureUsage.RENDER_ATTACHMENT;
  const view = device
    .createTexture({ size: [8, 4], mipLevelCount: 2, format, usage })
    .createView({ mipLevelCount: 1 });
  const shaders = device.createShaderModule({
    code: '@vertex fn v() -> @builtin(position) vec4f { return vec4f(); } @fragment fn f() -> @location(0) vec4f { return vec4f(); }',
  });
  const drawing = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module: shaders },
    fragment: { module: shaders, targets: [{ format }] },
  });
  const bundler = device.createRenderBundleEncoder({ colorFormats: [format] });
  bundler.setPipeline(drawing);
  for (let i = 0; i < 10; i++) bundler.draw(3);
  const bundle = bundler.finish();
  for (let frame = 1; frame <= Number(process.argv[3]); frame++) {
    tracer.frame();
    const scratch = device.createBuffer({ size: frame === 2 ? 4096 : 256, usage: COPY_DST });
    queue.writeBuffer(scratch, 0, new Uint32Array(8), 2, 4);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      label: 'scene',
      colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(drawing);
    for (let i = 0; i < Number(process.argv[4]); i++) pass.draw(3);
    pass.executeBundles([bundle, bundle]);
    pass.end(); // frames
    queue.submit([encoder.finish()]);
    step({ count: 2 });
    scratch.destroy();
  }
  tracer.frame();
}

const PROGRAMS = {
  frames: drawFrames,
  callers() {
    step();
    step({ count: 2 }); // twice
    step(); // once
  },
  async endless() {
    for (let round = 0; round < 200; round++) {
      await steps(() => void device.createBuffer({ label: 'pile', size: 4, usage: STORAGE }), 10);
      await queue.onSubmittedWorkDone();
    }
  },
  bindGroups: () => steps(() => ({ bound: bind(pipeline) })),
  manyBindGroups: () => steps(() => void Array.from({ length: 500 }, () => bind(pipeline))),
  modules: () => steps(() => void device.createShaderModule({ label: 'again', code })), // modules
  asyncPipelines: () => steps(async () => void (await device.createComputePipelineAsync(describe()))), // asyncPipelines
  textureLeak: () => steps((i) => void device.createTexture({ ...image, label: `tile ${i}` })), // textureLeak
  async unlabelledLeak() {
    await steps(() => {
      device.createBuffer({ size: 512, usage: STORAGE }).destroy();
      device.createBuffer({ size: 256, usage: STORAGE }); // unlabelledLeak
    });
  },
  async collected() {
    for (let i = 0; i < 16; i++) device.createBuffer({ label: 'lost', size: 1 << 17, usage: STORAGE }); // collected
    step();
    await collectGarbage();
  },
  async textureUpload() {
    const [texture, pixels] = [device.createTexture(image), new Uint8Array(4 * 128 * 128).fill(7)];
    await steps(() => queue.writeTexture({ texture }, pixels, { bytesPerRow: 512 }, [128, 128])); // textureUpload
  },
  async waits() {
    for (let i = 0; i < 200; i++) {
      step({ workgroups: 32 });
      await queue.onSubmittedWorkDone(); // waits
    }
  },
  async worksBetweenWaits() {
    for (let i = 0; i < 40; i++) {
      step({ workgroups: 4096, count: 4 });
      const startMs = performance.now();
      await queue.onSubmittedWorkDone(); // worksBetweenWaits
      const busyMs = Math.max(2, performance.now() - startMs);
      for (const untilMs = performance.now() + busyMs; performance.now() < untilMs;);
    }
  },
  async freshViews() {
    const texture = device.createTexture({ ...image, usage: globals.GPUTextureUsage.TEXTURE_BINDING });
    const layout = device.createBindGroupLayout({ entries: [{ binding: 0, visibility: 4, texture: {} }] });
    await steps(() => {
      const entries = [{ binding: 0, resource: texture.createView({ mipLevelCount: 1 }) }];
      device.createBindGroup({ layout, entries }); // freshViews
    });
  },
  tiny: () => steps(() => ({ workgroups: 1, count: 200 })),
  async smallOverride() {
    const kernel = device.createComputePipeline(describe(2));
    const bound = bind(kernel);
    await steps(() => ({ kernel, bound, workgroups: 8192 }));
  },

  /** The sample of its words is the same each time. */
  async oneWordChanges() {
    const words = new Uint32Array(1 << 16);
    await steps((i) => queue.writeBuffer(data, 0, words.fill(i, 12_345, 12_346)));
  },
  async changesLate() {
    const words = new Uint32Array(1 << 12);
    await steps((i) => queue.writeBuffer(data, 0, words.fill(Number(i > 32), 1234, 1235)));
  },
  async manyTargets() {
    const ones = new Float32Array(1 << 16).fill(1);
    const buffers = Array.from({ length: 20 }, () => device.createBuffer({ size: 1 << 18, usage: COPY_DST }));
    await steps((i) => queue.writeBuffer(buffers[i], 0, ones), 20);
  },
  async deviceForEachJob() {
    for (let i = 0; i < 20; i++) {
      const own = await (await globalThis.gpu.requestAdapter()).requestDevice();
      own.createBuffer({ label: 'job', size: 1 << 20, usage: STORAGE });
      step();
      own.destroy();
    }
  },
  /** It waits only for the result of three steps before. */
  async pipelined() {
    const pending = [];
    for (let i = 0; i < 100; i++) {
      step({ workgroups: 32 });
      if (pending.push(queue.onSubmittedWorkDone()) > 3) await pending.shift();
    }
  },
  async oneAhead() {
    let previous;
    for (let i = 0; i < 100; i++) {
      step({ workgroups: 32 });
      await previous;
      previous = queue.onSubmittedWorkDone();
    }
  },
  /** Dawn adds a tiny dispatch of its own before each. */
  async indirect() {
    const counts = device.createBuffer({ size: 12, usage: COPY_DST | globals.GPUBufferUsage.INDIRECT });
    queue.writeBuffer(counts, 0, Uint32Array.of(32, 1, 1));
    await steps(() => ({ counts }), 250);
  },
  async otherParts() {
    const words = Uint32Array.from({ length: 40 << 14 }, (_, i) => i);
    await steps((i) => queue.writeBuffer(data, 0, words, i << 14, 1 << 14));
  },
  /** Its pipelines differ only in a constant, and its bind groups only in their layouts. */
  async variants() {
    await steps((i) => {
      const kernel = device.createComputePipeline(describe(64 + i));
      return { kernel, bound: bind(kernel) };
    }, 20);
  },
  async destroyedLater() {
    const buffers = [];
    await steps(() => {
      if (buffers.push(device.createBuffer({ label: 'staging', size: 1 << 17, usage: STORAGE })) > 3)
        buffers.shift().destroy();
    });
  },
  async keptByBindGroups() {
    const groups = Array.from({ length: 40 }, () =>
      bind(pipeline, device.createBuffer({ size: 1 << 17, usage: STORAGE })),
    );
    await collectGarbage();
    await steps((i) => ({ bound: groups[i] }));
  },
  /** It reads after each submit, and goes on by its timer. */
  async paced() {
    const result = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
    for (let i = 0; i < 20; i++) {
      step();
      await result.mapAsync(globals.GPUMapMode.READ);
      await sleep(5, result.unmap());
    }
  },
};

await PROGRAMS[process.argv[2]]();
await queue.onSubmittedWorkDone();
if (tracer) await tracer.close();
device.destroy();
