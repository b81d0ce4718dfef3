// `gpu-tracer run` under a current Vulkan loader, which has more ways to find and to switch off a layer.
const { condaLoader } = require('../support/drivers');
const { program, traceRun } = require('../support/run/run');

test.each(['', '~implicit~', '~all~'])(
  'the layer loads once with VK_LOADER_LAYERS_DISABLE=%s',
  async (disabled) => {
    const run = await traceRun(program('work:blur'), {
      env: { ...condaLoader(), VK_LOADER_LAYERS_DISABLE: disabled },
    });
    expect(await run.read()).toMatchObject({ kernels: ['blur'], warnings: [] });
  },
);
