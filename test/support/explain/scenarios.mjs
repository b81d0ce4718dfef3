// Programs that bind their resources in every way. The argument names one. Its kernel has the same name, and it prints
// what it has computed.
import { createRequire } from 'node:module';
import { isMainThread, Worker } from 'node:worker_threads';
import { gpu, GPUBufferUsage, GPUMapMode, GPUShaderStage, GPUTextureUsage } from './dawn.mjs';

const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
const [, , label, manner] = process.argv;
const tracer =
  manner === 'traced' && createRequire(import.meta.url)('../../..').createGpuTracer({ webgpu: gpu });
const device = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ['timestamp-query'] });
device.pushErrorScope('validation');

function upload(values, usage = STORAGE) {
  const buffer = device.createBuffer({ size: values.byteLength, usage, mappedAtCreation: true });
  new values.constructor(buffer.getMappedRange()).set(values);
  buffer.unmap();
  return buffer;
}
const ramp = (length) => Float32Array.from({ length }, (_, i) => i + 1);
const output = upload(new Float32Array(256), STORAGE | COPY_SRC);
const OUTPUT = '@group(0) @binding(0) var<storage, read_write> output: array<f32>;';
const MAIN = '@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u)';

const compile = (code, { layout = 'auto', name = label, constants } = {}) =>
  device.createComputePipeline({
    label: name,
    layout,
    compute: { module: device.createShaderModule({ code }), constants },
  });
const bind = (layout, ...resources) =>
  device.createBindGroup({
    layout,
    entries: resources.map((each, binding) => ({
      binding,
      resource: each.mapState ? { buffer: each } : each,
    })),
  });

function submit(encode, descriptor) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass(descriptor);
  encode(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

function dispatch(pass, pipeline, resources, ...counts) {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, bind(pipeline.getBindGroupLayout(0), ...resources));
  pass.dispatchWorkgroups(...counts);
}

async function read(encode, size, View) {
  const [encoder, staging] = [
    device.createCommandEncoder(),
    device.createBuffer({ size, usage: MAP_READ | COPY_DST }),
  ];
  encode(encoder, staging);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return new View(staging.getMappedRange());
}

const addOne = (name) => compile(`${OUTPUT} ${MAIN} { output[id.x] = 2 * output[id.x] + 1; }`, { name });

const SCENARIOS = {
  // All four groups and eight storage buffers of a default device, with offsets, between other dispatches of one pass.
  async crowded() {
    const entry = (binding, type, visibility = GPUShaderStage.COMPUTE) => ({
      binding,
      visibility,
      buffer: { type, hasDynamicOffset: binding === 0 },
    });
    const layouts = [
      [entry(0, 'storage'), entry(1, 'read-only-storage')],
      [
        entry(0, 'uniform', GPUShaderStage.VERTEX),
        { ...entry(1, 'uniform'), buffer: { hasDynamicOffset: true } },
      ],
      [0, 1, 2].map((binding) => entry(binding, 'read-only-storage')),
      [0, 1, 2].map((binding) => entry(binding, 'read-only-storage')),
    ].map((entries) => device.createBindGroupLayout({ entries }));
    const names = [2, 3].flatMap((group) =>
      [0, 1, 2].map((binding) => [group, binding, `in${group}${binding}`]),
    );
    const pipeline = compile(
      `${OUTPUT} @group(0) @binding(1) var<storage> first: array<f32>; @group(1) @binding(1) var<uniform> scale: f32;
      ${names.map(([group, binding, name]) => `@group(${group}) @binding(${binding}) var<storage> ${name}: array<f32>;`).join('\n')}
      @id(7) override shift: f32;
      var<immediate> extra: f32;
      ${MAIN} { output[id.x] += scale * (first[id.x] + ${names.map(([, , name]) => `${name}[id.x]`).join(' + ')}) + shift + extra; }`,
      {
        layout: device.createPipelineLayout({ bindGroupLayouts: layouts, immediateSize: 4 }),
        constants: { 7: 0.5 },
      },
    );
    const [data, scales, counts] = [
      upload(ramp(512)),
      upload(ramp(256), UNIFORM),
      upload(Uint32Array.of(9, 2, 1, 1), INDIRECT),
    ];
    const range = (buffer, offset, size = 64) => ({ buffer, offset, size });
    const querySet = device.createQuerySet({ type: 'timestamp', count: 2 });
    submit(
      (pass) => {
        dispatch(pass, addOne('before'), [output], 32);
        pass.pushDebugGroup('group');
        pass.setPipeline(pipeline);
        pass.setImmediates(0, Float32Array.of(100));
        pass.setBindGroup(0, bind(layouts[0], range(output, 256), range(data, 0)), [256]);
        pass.setBindGroup(
          1,
          bind(layouts[1], range(scales, 0, 4), range(scales, 0, 4)),
          Uint32Array.of(0, 256, 512),
          1,
          2,
        );
        for (const group of [2, 3])
          pass.setBindGroup(
            group,
            bind(layouts[group], range(data, 256), range(data, 0), range(data, 256 * group)),
            [256],
          );
        pass.dispatchWorkgroupsIndirect(counts, 4);
        pass.dispatchWorkgroupsIndirect(counts, 4);
        pass.popDebugGroup();
        dispatch(pass, addOne('after'), [output], 32);
      },
      { timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } },
    );
    const resolved = device.createBuffer({ size: 16, usage: QUERY_RESOLVE | COPY_SRC });
    const [begin, end] = await read(
      (encoder, to) => (
        encoder.resolveQuerySet(querySet, 0, 2, resolved, 0),
        encoder.copyBufferToBuffer(resolved, 0, to, 0, 16)
      ),
      16,
      BigUint64Array,
    );
    console.log('timestamps', begin > 0n, end >= begin, 'usage', data.usage);
  },

  // A level of one layer of an array, through a sampler; depth; and a storage texture.
  textures() {
    const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT } = GPUTextureUsage;
    const colour = device.createTexture({
      size: [16, 8, 2],
      mipLevelCount: 2,
      format: 'rgba8unorm',
      usage: TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
    });
    const texels = Uint8Array.from({ length: 8 * 4 * 4 }, (_, i) => 2 * i);
    device.queue.writeTexture(
      { texture: colour, mipLevel: 1, origin: [0, 0, 1] },
      texels,
      { bytesPerRow: 32 },
      [8, 4],
    );
    const depth = device.createTexture({
      size: [8, 4],
      format: 'depth24plus',
      usage: TEXTURE_BINDING | RENDER_ATTACHMENT,
    });
    const encoder = device.createCommandEncoder();
    const depthStencilAttachment = {
      view: depth.createView(),
      depthClearValue: 0.25,
      depthLoadOp: 'clear',
      depthStoreOp: 'store',
    };
    encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment }).end();
    device.queue.submit([encoder.finish()]);
    const target = device.createTexture({ size: [8, 4], format: 'rgba16float', usage: STORAGE_BINDING });
    const pipeline = compile(`${OUTPUT}
      @group(0) @binding(1) var colour: texture_2d<f32>; @group(0) @binding(2) var blend: sampler;
      @group(0) @binding(3) var depth: texture_depth_2d; @group(0) @binding(4) var image: texture_storage_2d<rgba16float, write>;
      ${MAIN} {
        let value = textureSampleLevel(colour, blend, vec2f(id.xy) / vec2f(8, 4), 0) + textureLoad(depth, id.xy, 0);
        textureStore(image, id.xy, value);
        output[8 * id.y + id.x] = value.g;
      }`);
    const view = colour.createView({ dimension: '2d', baseMipLevel: 1, baseArrayLayer: 1 });
    const sampler = device.createSampler({ magFilter: 'linear', addressModeU: 'repeat' });
    submit((pass) => dispatch(pass, pipeline, [output, view, sampler, depth.createView(), target], 1, 4));
    console.log('usage', colour.usage);
  },

  // Twenty small dispatches, and three that take far longer.
  shapes() {
    const pipeline = compile(`${OUTPUT} ${MAIN} {
      for (var round = 0u; round < id.x * id.x; round++) { output[id.x] = fract(output[id.x] + 0.37); }
    }`);
    for (let i = 0; i < 23; i++) submit((pass) => dispatch(pass, pipeline, [output], i % 8 === 5 ? 32 : 1));
  },

  plain: () => submit((pass) => dispatch(pass, addOne(label), [output], 32)),

  drawn() {
    const module = device.createShaderModule({
      code: '@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }',
    });
    device.createRenderPipeline({
      label,
      layout: 'auto',
      vertex: { module },
      depthStencil: { format: 'depth16unorm', depthWriteEnabled: false },
    });
    submit((pass) => dispatch(pass, addOne('blur_rows'), [output], 1));
  },

  multisampled() {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT;
    const texture = device.createTexture({ size: [4, 4], format: 'rgba8unorm', sampleCount: 4, usage });
    const pipeline = compile(`${OUTPUT} @group(0) @binding(1) var image: texture_multisampled_2d<f32>;
      ${MAIN} { output[id.x] = textureLoad(image, vec2u(), 0).r + 1; }`);
    submit((pass) => dispatch(pass, pipeline, [output, texture.createView()], 1));
  },
};

if (manner === 'worker' && isMainThread) {
  new Worker(new URL(import.meta.url), { argv: [label, manner], env: {} });
} else {
  await SCENARIOS[label]();
  if (manner === 'exit') process.exit(3);
  if (manner !== 'destroy') {
    const values = await read(
      (encoder, to) => encoder.copyBufferToBuffer(output, 0, to, 0, to.size),
      output.size,
      Float32Array,
    );
    console.log(values.join(), (await device.popErrorScope())?.message);
  }
  if (tracer)
    console.log(
      [...(await tracer.close())]
        .filter(({ kind }) => kind === 'dispatch')
        .map(({ name }) => name)
        .join(),
    );
  if (manner === 'serve') setInterval(() => {}, 1000);
  else device.destroy();
}
