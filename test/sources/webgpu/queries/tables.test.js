// What the tables of a trace say of a program that was timed by queries.
const path = require('node:path');
const { openTrace } = require('../../../..');
const { temporaryDirectory } = require('../../../support/process');
const { runWebGpu } = require('../../../support/webgpu-queries/run');

const directory = temporaryDirectory();

async function serve({ open }, { output }) {
  const { tracer, kernel, run, device } = await open({ output });
  for (let i = 0; i < 2; i++) {
    await tracer.zone('request', () => {
      run(kernel('blur'));
      return device.queue.onSubmittedWorkDone();
    });
  }
  await tracer.close();
}

test('each compilation names its kernel', async () => {
  const output = path.join(directory, 'one.gputrace');
  await runWebGpu(serve, { args: { output } });
  const trace = await openTrace(output);
  const [{ keys }] = await trace.group('zones', { by: ({ kernel }) => kernel });
  expect(await trace.group('hostSpans', { by: 'kernel', filter: 'Pipeline' })).toMatchObject([
    { keys, count: 2 },
  ]);
});
