// Work that is labelled as some libraries label theirs. The query names the program.
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const format = 'rgba8unorm';
const view = device
  .createTexture({ size: [96, 96], format, usage: GPUTextureUsage.RENDER_ATTACHMENT })
  .createView();
const colorAttachments = [{ view, loadOp: 'clear', storeOp: 'store' }];
const work = (rounds) => `for (var i = 0; i < ${rounds}; i++) { x = sin(x + 1); }`;

function material(rounds, { label, comment = '', entries = ['main', 'main'] }) {
  const stage = (name, code, entryPoint) => ({
    module: device.createShaderModule({ label: name, code: `${comment.replace('STAGE', name)}\n${code}` }),
    entryPoint,
  });
  const vertex = `@vertex fn ${entries[0]}(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1u) * 4 - 1, f32(i >> 1u) * 4 - 1, 0, 1);
  }`;
  const fragment = `@fragment fn ${entries[1]}(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var x = at.x; ${work(rounds)} return vec4f(x);
  }`;
  return device.createRenderPipeline({
    label,
    layout: 'auto',
    vertex: stage('vertex', vertex, entries[0]),
    fragment: { ...stage('fragment', fragment, entries[1]), targets: [{ format }] },
  });
}

function kernel(label, rounds) {
  const code = `@group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @compute @workgroup_size(64) fn _start(@builtin(global_invocation_id) id: vec3u) {
      var x = data[id.x]; ${work(rounds)} data[id.x] = x;
    }`;
  const module = device.createShaderModule({ label, code });
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module } });
  const buffer = device.createBuffer({ size: 2 ** 16, usage: GPUBufferUsage.STORAGE });
  const entries = [{ binding: 0, resource: { buffer } }];
  return { pipeline, group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
}

function compute(encoder, label, { pipeline, group }) {
  const pass = encoder.beginComputePass({ label });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(256);
  pass.end();
}

function render(encoder, label, fill) {
  const pass = encoder.beginRenderPass({ label, colorAttachments });
  fill(pass);
  pass.end(); // The line of a pass.
}

function draw(pass, pipeline, group) {
  if (group) pass.pushDebugGroup(group);
  pass.setPipeline(pipeline);
  pass.draw(3);
  if (group) pass.popDebugGroup();
}

async function frames(encode, labelOf = () => '') {
  for (let frame = 0; frame < 12; frame++) {
    await new Promise(requestAnimationFrame);
    const encoder = device.createCommandEncoder({ label: labelOf(frame) });
    encode(encoder, frame);
    device.queue.submit([encoder.finish()]);
  }
}

const PROGRAMS = {
  counters() {
    const [plain, step] = [material(1, { label: 'plain' }), kernel('step', 1)];
    let passes = 0;
    const encode = (encoder, frame) => {
      for (const mip of [0, 1])
        render(encoder, `Mip ${mip} of frame ${frame}`, (pass) => draw(pass, plain, 'layer 3'));
      render(encoder, `face ${frame % 6}`, (pass) => draw(pass, plain, `sky at ${frame * 0.75} s`));
      for (let i = 0; i < 2; i++) compute(encoder, `pass-${passes++}`, step);
    };
    return frames(encode, (frame) => `tick ${100 + frame}`);
  },
  babylon() {
    const label = 'RenderPipeline_rgba8unorm_nodepth_samples1_textureState0';
    const [scene, blur] = ['default', 'kernelBlur'].map((name) =>
      material(1, { label, comment: `//#define SHADER_NAME STAGE:${name}` }),
    );
    const encode = (encoder, frame) => {
      render(encoder, `[${frame}|2] - blur - RenderPass`, (pass) => draw(pass, scene));
      render(encoder, `[${frame}|3] - MainRenderPass`, (pass) => draw(pass, blur));
    };
    return frames(encode, (frame) => `[${frame}|0] - RenderEncoder`);
  },
  playcanvas() {
    const [shadow, lit] = [1, 400].map((rounds) =>
      material(rounds, { entries: ['vertexMain', 'fragmentMain'] }),
    );
    return frames((encoder) => {
      render(encoder, undefined, (pass) => ((pass.label = 'Shadow'), draw(pass, shadow)));
      render(encoder, undefined, (pass) => ((pass.label = 'Forward'), draw(pass, shadow), draw(pass, lit)));
    });
  },
  objects() {
    const [rock, dust] = [material(600, { label: 'rock' }), material(1, { label: 'dust' })];
    const fill = (pass) => (draw(pass, dust, 'moon'), draw(pass, rock, 'planet'));
    return frames((encoder) => render(encoder, 'Scene', fill));
  },
  invalid() {
    const broken = kernel('broken', 'undeclared');
    return frames((encoder) => compute(encoder, '', broken));
  },
  layers(label) {
    const [wide, narrow] = [kernel(label, 600), kernel(label, 1)];
    return frames((encoder) => (compute(encoder, 'narrow', narrow), compute(encoder, 'wide', wide)));
  },
};

const query = new URLSearchParams(location.search);
await PROGRAMS[query.get('program')](query.get('label'));
await device.queue.onSubmittedWorkDone();
document.title = 'done';
