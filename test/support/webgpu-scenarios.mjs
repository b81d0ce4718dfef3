// Small WebGPU programs: node webgpu-scenarios.mjs NAME. With TRACER set to options as JSON, it makes a tracer.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const load = () =>
  import(
    pathToFileURL(createRequire(new URL('../../examples/package.json', import.meta.url)).resolve('webgpu'))
  );
if (process.env.WEBGPU_FIRST) await load();
const tracer =
  process.env.TRACER && (await import('gpu-tracer')).createGpuTracer(JSON.parse(process.env.TRACER));
const { create, globals } = await load();
Object.assign(globalThis, globals);
globalThis.gpu = create([]);
const device = await (await globalThis.gpu.requestAdapter()).requestDevice();
const { GPUBufferUsage, GPUTextureUsage } = globals;

const buffer = device.createBuffer({
  size: 1 << 16,
  usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
});

function computeDescriptor({ label, moduleLabel, entryPoint = 'main', rounds = 1 }) {
  const code = `
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(64) fn ${entryPoint}(@builtin(global_invocation_id) id: vec3u) {
      var x = data[id.x];
      for (var i = 0u; i < ${rounds}u; i++) { x = (x ^ (x >> 13u)) * 1664525u + 1013904223u; }
      data[id.x] = x;
    }`;
  return {
    label,
    layout: 'auto',
    compute: { module: device.createShaderModule({ label: moduleLabel, code }), entryPoint },
  };
}
const kernel = (options) => device.createComputePipeline(computeDescriptor(options));

function bind(pass, pipeline) {
  pass.setPipeline(pipeline);
  pass.setBindGroup(
    0,
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: [{ binding: 0, resource: { buffer } }],
    }),
  );
}

function dispatch(pass, pipeline) {
  bind(pass, pipeline);
  pass.dispatchWorkgroups(4); // DISPATCH
}

function computePass(encoder, descriptor, ...pipelines) {
  const pass = encoder.beginComputePass(descriptor);
  for (const pipeline of pipelines) dispatch(pass, pipeline);
  pass.end();
}

async function submit(encode, descriptor) {
  const encoder = device.createCommandEncoder(descriptor);
  await encode(encoder);
  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
}

function drawPipeline(label) {
  const code = `
    @vertex fn corners(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i & 1u), f32(i >> 1u), 0, 1); }
    @fragment fn white() -> @location(0) vec4f { return vec4f(1); }`;
  const module = device.createShaderModule({ code });
  return device.createRenderPipeline({
    label,
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format: 'rgba8unorm' }] },
  });
}

function renderPass(encoder, label, draw) {
  const texture = device.createTexture({
    size: [16, 16],
    format: 'rgba8unorm',
    usage: GPUTextureUsage.RENDER_ATTACHMENT,
  });
  const pass = encoder.beginRenderPass({
    label,
    colorAttachments: [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }],
  }); // PASS
  draw(pass);
  pass.end();
}

/** As TensorFlow.js does, it keeps one pass open, and submits only when it is told to. */
class LazyLibrary {
  #pipelines = Object.fromEntries(
    ['a', 'b', 'c'].map((label, i) => [label, kernel({ label, rounds: 3000 + i })]),
  );
  run(name) {
    this.encoder ??= device.createCommandEncoder();
    dispatch((this.pass ??= this.encoder.beginComputePass()), this.#pipelines[name]);
  }
  flush() {
    this.pass.end();
    device.queue.submit([this.encoder.finish()]);
    this.encoder = this.pass = undefined;
  }
}

const SCENARIOS = {
  async labels() {
    const [twin, otherTwin] = ['twin', 'other twin'].map((label) =>
      kernel({ label, entryPoint: 'shared_code' }),
    );
    const late = await device.createComputePipelineAsync(
      computeDescriptor({ moduleLabel: 'module', rounds: 2 }),
    );
    const plain = kernel({ entryPoint: 'plain', moduleLabel: 'unused' });
    await submit(
      (encoder) => {
        computePass(encoder, { label: 'pass' }, twin, otherTwin, plain, late);
        otherTwin.label = 'renamed';
        computePass(encoder, {}, otherTwin, twin, kernel({ entryPoint: 'shared_code' }));
        const bundle = device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] });
        bundle.setPipeline(drawPipeline('bundled'));
        bundle.draw(3);
        renderPass(encoder, 'shadows', (pass) => pass.executeBundles([bundle.finish()]));
        renderPass(encoder, undefined, (pass) => (pass.setPipeline(drawPipeline('sky')), pass.draw(3)));
      },
      { label: 'encoder' },
    );
  },

  async changingLabels() {
    const reused = kernel({ label: 'unused', rounds: 2 });
    const [, secondModule] = ['first module', 'second module'].map((moduleLabel) =>
      computeDescriptor({ moduleLabel, rounds: 3 }),
    );
    const hidden = Object.defineProperty(kernel({ label: 'hidden', rounds: 4 }), 'label', { value: 'own' });
    const cleared = kernel({ entryPoint: 'cleared' });
    cleared.label = 'gone';
    cleared.label = '';
    const [, twin] = ['direct', 'indirect'].map((label) => kernel({ label, rounds: 5 }));
    const counts = device.createBuffer({ size: 12, usage: GPUBufferUsage.INDIRECT });
    await submit((encoder) => {
      const pass = encoder.beginComputePass();
      for (const label of ['one', 'two', 'three']) dispatch(pass, Object.assign(reused, { label }));
      for (const pipeline of [device.createComputePipeline(secondModule), hidden, cleared])
        dispatch(pass, pipeline);
      bind(pass, twin);
      pass.dispatchWorkgroupsIndirect(counts, 0);
      pass.dispatchWorkgroups(1);
      pass.end();
    });
  },

  /** The window that submits began before the one whose work it submits, and is not around it. */
  async concurrent() {
    const library = new LazyLibrary();
    const submitter = tracer.zone('submitter', async () => {
      await null;
      library.run('b');
      library.flush();
    });
    tracer.zone('other', () => library.run('a'));
    await submitter;
    await device.queue.onSubmittedWorkDone();
  },

  async stacks() {
    const pipeline = kernel({ label: 'work' });
    async function afterAwait(encoder) {
      await null;
      computePass(encoder, {}, pipeline); // AFTER_AWAIT
      encoder.clearBuffer(buffer, 0, 256); // COPY
      renderPass(encoder, 'shadows', () => {});
    }
    for (let i = 0; i < Number(process.env.ROUNDS ?? 1); i++) await submit(afterAwait); // AWAITS
  },

  async deferred() {
    const library = new LazyLibrary();
    const step = (name, work) => tracer.zone(name, work);
    step('outer', () => (step('first', () => library.run('a')), step('second', () => library.run('b'))));
    library.run('c');
    step('only submits', () => library.flush());

    const manual = tracer.beginZone('manual');
    library.run('a');
    tracer.endZone(manual);
    step('encodes and submits', () => (library.run('b'), library.flush()));

    step('still open', () => (library.run('a'), step('inner', () => (library.run('b'), library.flush()))));
    step('ordinary', () => (library.run('c'), library.flush()));
    await device.queue.onSubmittedWorkDone();
  },

  /** Prints what a program can see of its mistakes, which tracing must not change. */
  async mistakes() {
    const pipeline = kernel({ label: 'work' });
    const seen = [];
    device.addEventListener(
      'uncapturederror',
      (event) => (event.preventDefault(), seen.push(event.error.message)),
    );
    const mistakes = [
      (encoder, pass) => (pass.popDebugGroup(), pass.end()),
      (encoder, pass) => (pass.pushDebugGroup('open'), pass.end()),
      (encoder, pass) => (pass.end(), pass.end()),
      (encoder, pass) => (pass.end(), dispatch(pass, pipeline)),
      (encoder) => encoder.clearBuffer(buffer),
      (encoder) => encoder.beginComputePass({ label: 'second' }).end(),
      (encoder, pass) => (encoder.finish(), dispatch(pass, pipeline), pass.end()),
      (encoder, pass) => (pass.end(), encoder.finish(), computePass(encoder, { label: 'late' }, pipeline)),
      (encoder, pass) => pass.setPipeline(undefined),
      (encoder, pass) => pass.dispatchWorkgroups.call(encoder, 1),
      () =>
        device.createComputePipelineAsync({
          layout: 'auto',
          compute: { module: device.createShaderModule({ code: '' }) },
        }),
    ];
    for (const mistake of mistakes) {
      const zone = tracer && tracer.beginZone('zone');
      const encoder = device.createCommandEncoder({ label: 'encoder' });
      const pass = encoder.beginComputePass({ label: 'pass' });
      dispatch(pass, pipeline);
      if (tracer) tracer.endZone(zone);
      try {
        await mistake(encoder, pass);
        encoder.finish();
      } catch (error) {
        seen.push(`${error.name}: ${error.message}`);
      }
      await device.queue.onSubmittedWorkDone();
    }
    const shapes = Object.entries(globals).flatMap(([name, { prototype = {} }]) =>
      Object.entries(Object.getOwnPropertyDescriptors(prototype)).map(
        ([key, { value, enumerable, writable, configurable }]) =>
          `${[name, key, value?.name, value?.length, enumerable, writable, configurable]}`,
      ),
    );
    console.log(
      JSON.stringify({ seen, shapes, keys: Reflect.ownKeys(pipeline).map(String), label: pipeline.label }),
    );
  },
};

await SCENARIOS[process.argv[2]]();
if (tracer) await tracer.close();
device.destroy();
