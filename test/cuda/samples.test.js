// `run --cpu` on a program that uses only CUDA.
const { traceProgram } = require('../support/cuda/run');
const { standIn } = require('./support');

function launchAndPause({ require }) {
  const cuda = require('./cuda/driver').openCuda();
  function prepareBatch() {
    for (const end = Date.now() + 30; Date.now() < end;);
  }
  for (let i = 0; i < 10; i++) {
    cuda.spin(1000);
    cuda.synchronize();
    prepareBatch();
  }
}

test('the verdict names the function that kept the GPU waiting', async () => {
  const run = await traceProgram(launchAndPause, { env: standIn(), flags: ['--cpu'] });
  const { findings } = await run.report();
  expect(run).toMatchObject({ status: 0, warnings: [] });
  expect(findings.find(({ type }) => type === 'verdict')).toMatchObject({
    cause: 'javascript',
    message: expect.stringContaining('prepareBatch'),
  });
});
