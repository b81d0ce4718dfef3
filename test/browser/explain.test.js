// `explain` and `tune` for a page, which are replayed in a browser.
const fs = require('node:fs');
const { newProject } = require('../support/explain/run');
const { browserFlags } = require('../support/pages/run');
const { PAGES, pageWith, useSite } = require('../support/pages/site');

const PAINT = `@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(8, 8) fn paint(@builtin(global_invocation_id) id: vec3u) {
  textureStore(image, id.xy, vec4f(vec2f(id.xy) / 16, 0, 1));
}`;

const urlOf = useSite(PAGES, {
  animation: pageWith(`
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const context = Object.assign(document.body.appendChild(document.createElement('canvas')), { width: 16, height: 16 }).getContext('webgpu');
    context.configure({ device, format: 'rgba8unorm', usage: GPUTextureUsage.STORAGE_BINDING });
    const module = device.createShaderModule({ code: ${JSON.stringify(PAINT)} });
    const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
    for (;;) {
      await new Promise(requestAnimationFrame);
      const entries = [{ binding: 0, resource: context.getCurrentTexture().createView() }];
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(2, 2);
      pass.end();
      device.queue.submit([encoder.finish()]);
    }`),
});

test('a kernel that paints a canvas is captured from a page that never ends, and tuned in the browser', async () => {
  const project = newProject(() => ({}));
  fs.rmSync(project.path('node_modules'));
  const [headless, ...flags] = browserFlags();
  const report = await project.json([
    'explain',
    'paint',
    urlOf('animation?token=secret'),
    '--save=kept',
    headless,
    ...flags,
  ]);
  expect(report).toMatchObject({
    status: 0,
    outputs: 'same',
    warnings: [],
    counts: { flops: 512, textureWrites: 256 },
  });
  expect(report.stderr + fs.readFileSync(project.path('kept/capture.json'), 'utf8')).not.toContain('secret');

  project.write('wide.wgsl', PAINT.replace('(8, 8)', '(16, 4)'));
  project.write('blue.wgsl', PAINT.replace('0, 1)', '0.1, 1)'));
  const { variants, status } = await project.json(['tune', 'kept', 'wide.wgsl', 'blue.wgsl', ...flags]);
  expect({ status, variants }).toMatchObject({
    status: 1,
    variants: [
      { status: 'ok' },
      { status: 'ok' },
      {
        name: 'blue.wgsl',
        status: 'differs',
        reason: expect.stringMatching(
          /^image differs in 256 values: image at \(0, 0\) is 2[56] in place of 0$/,
        ),
      },
    ],
  });
  expect(fs.readdirSync(project.temporary)).toEqual([]);
});

test('a page that does not load is explained', async () => {
  const { status, stderr } = await newProject(() => ({})).run([
    'explain',
    'paint',
    urlOf('missing.html'),
    ...browserFlags(),
  ]);
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringMatching(/was not captured\. The page did not load: .*404/),
  });
});
