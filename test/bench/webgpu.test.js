// Benchmarks through Dawn, on SwiftShader.
const { benchWebGpuSuite } = require('../support/bench-webgpu-suite');
const { swiftShader } = require('../support/drivers');
const { runNode } = require('../support/process');

benchWebGpuSuite(swiftShader);

test('the bandwidth example prints a table over its axes, with shares of the peak', async () => {
  expect(await runNode(['examples/bandwidth.mjs', '--mebibytes', '1'], { env: swiftShader() })).toMatchObject(
    {
      status: 0,
      stdout: expect.stringMatching(/ of peak +cache\nnegate +1 +false .*%\nnegate +1 +true .*% +cold\n/),
    },
  );
});
