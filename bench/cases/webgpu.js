// The host time that wrapping WebGPU adds to a dispatch, with and without stacks. The layer traces all three alike.
const { createRequire } = require('node:module');
const { pathToFileURL } = require('node:url');
const { createGpuTracer } = require('../..');
const { elapsedNs, interleave } = require('../support');

const DISPATCHES = 1000;
/** With the benchmark's own functions, these make a stack of about ten frames. */
const EXTRA_FRAMES = 3;
const CLASSES = ['GPUDevice', 'GPUCommandEncoder', 'GPUComputePassEncoder'];

module.exports = async () => {
  const examples = createRequire(require.resolve('../../examples/package.json'));
  const { create, globals } = await import(pathToFileURL(examples.resolve('webgpu')));
  const methods = () => CLASSES.map((name) => Object.getOwnPropertyDescriptors(globals[name].prototype));
  const unwrapped = methods();
  const tracer = createGpuTracer();
  const wrapped = methods();
  // Dawn shuts down when this object is collected.
  globalThis.gpu = create([]);
  const device = await (await globalThis.gpu.requestAdapter())?.requestDevice();
  if (!device) return { missing: 'a driver that Dawn accepts' };
  const module = device.createShaderModule({
    code: '@compute @workgroup_size(1) fn a() {} @compute @workgroup_size(2) fn b() {}',
  });
  const pipelines = ['a', 'b'].map((label) =>
    device.createComputePipeline({ label, layout: 'auto', compute: { module, entryPoint: label } }),
  );

  // Each dispatch has another labelled pipeline than the one before.
  function encode(depth) {
    if (depth > 0) return encode(depth - 1);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (let i = 0; i < DISPATCHES; i++) {
      pass.setPipeline(pipelines[i & 1]);
      pass.dispatchWorkgroups(1);
    }
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  async function trial(descriptors, stacks) {
    CLASSES.forEach((name, i) => Object.defineProperties(globals[name].prototype, descriptors[i]));
    const second = stacks && createGpuTracer({ stacks });
    const ns = elapsedNs(() => encode(EXTRA_FRAMES)) / DISPATCHES;
    await tracer.flush();
    if (second) await second.close();
    return ns;
  }

  const figures = await interleave(
    {
      plainNs: () => trial(unwrapped),
      wrappedNs: () => trial(wrapped),
      stacksNs: () => trial(wrapped, true),
    },
    3,
  );
  device.destroy();
  return figures;
};
