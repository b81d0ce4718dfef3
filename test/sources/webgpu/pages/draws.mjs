// Draws whose costs and order are known. The query names the program, and may have the browser seem another.
const query = new URLSearchParams(location.search);
if (query.has('tiled')) {
  for (const [name, value] of Object.entries({ vendor: 'arm', architecture: 'valhall' }))
    Object.defineProperty(GPUAdapterInfo.prototype, name, { value });
}
if (query.has('onlyPasses')) {
  const { has } = GPUSupportedFeatures.prototype;
  GPUSupportedFeatures.prototype.has = function (name) {
    return !name.includes('inside-passes') && has.call(this, name);
  };
}

const device = await (
  await navigator.gpu.requestAdapter()
).requestDevice({ requiredFeatures: ['timestamp-query'] });
device.pushErrorScope('validation');
const format = navigator.gpu.getPreferredCanvasFormat();
const context = document.body.appendChild(document.createElement('canvas')).getContext('webgpu');
context.configure({ device, format });

/** It covers its target, with so many rounds for each pixel. */
function material(label, rounds) {
  const module = device.createShaderModule({
    code: `
      @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1u) * 4 - 1, f32(i >> 1u) * 4 - 1, 0, 1);
      }
      @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
        var x = at.x;
        for (var i = 0; i < ${rounds}; i++) { x = sin(x + at.y); }
        return vec4f(x);
      }`,
  });
  const fragment = { module, targets: [{ format }] };
  return device.createRenderPipeline({ label, layout: 'auto', vertex: { module }, fragment });
}
const [heavy, light] = [material('heavy', 400), material('light', 100)];

const target = (size, label) =>
  device.createTexture({ label, size: [size, size], format, usage: GPUTextureUsage.RENDER_ATTACHMENT });

function render(texture, fill, descriptor) {
  const encoder = device.createCommandEncoder();
  const colorAttachments = [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }];
  const pass = encoder.beginRenderPass({ colorAttachments, ...descriptor });
  fill(pass);
  pass.end(); // The line of a pass.
  device.queue.submit([encoder.finish()]);
}

function draw(pass, pipeline, count = 1) {
  pass.setPipeline(pipeline);
  for (let i = 0; i < count; i++) pass.draw(3); // The line of a draw.
}

async function frames(count, drawFrame) {
  for (let frame = 0; frame < count; frame++) {
    await new Promise(requestAnimationFrame);
    drawFrame(frame);
  }
}

const PROGRAMS = {
  pair: () =>
    frames(15, () => render(target(128), (pass) => [heavy, light].forEach((each) => draw(pass, each)))),
  nested() {
    const bundler = device.createRenderBundleEncoder({ colorFormats: [format] });
    draw(bundler, light, 5);
    const querySet = device.createQuerySet({ type: 'timestamp', count: 2 });
    const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    const fill = (pass) => {
      pass.pushDebugGroup('opaque');
      draw(pass, heavy);
      pass.pushDebugGroup('leaves');
      draw(pass, light, 2);
      pass.popDebugGroup();
      pass.popDebugGroup();
      pass.executeBundles([bundler.finish()]);
    };
    render(target(16), fill, { label: 'scene' });
    render(target(16), (pass) => draw(pass, light), { label: 'own queries', timestampWrites });
  },
  targets: () =>
    frames(4, (frame) => {
      const blur = target(32);
      for (const texture of [target(16, `shadow_${frame}`), blur, blur, context.getCurrentTexture()])
        render(texture, (pass) => (pass.setScissorRect(0, 0, 8, 8), draw(pass, frame % 2 ? heavy : light)));
    }),
  chain: () =>
    frames(20, () => {
      const encoder = device.createCommandEncoder();
      const colorAttachments = [{ view: target(2).createView(), loadOp: 'clear', storeOp: 'store' }];
      for (let step = 0; step < 8; step++) {
        const pass = encoder.beginRenderPass({ label: `step ${step}`, colorAttachments });
        draw(pass, light, 40);
        pass.end();
      }
      device.queue.submit([encoder.finish()]);
    }),
  crowd() {
    const texture = target(2);
    const fill = (pass) => {
      pass.pushDebugGroup('crowd');
      draw(pass, light, 200);
      pass.popDebugGroup();
      draw(pass, heavy, 100);
    };
    return frames(100, () => render(texture, fill));
  },
};

await PROGRAMS[query.get('program')]();
const error = await device.popErrorScope();
await device.queue.onSubmittedWorkDone();
if (error) reportError(new Error(error.message));
document.title = 'done';
