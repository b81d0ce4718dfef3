// Dawn aborts the process if a Worker is stopped inside one of its calls. Under `run`, it is stopped between two tasks.
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { swiftShader } = require('../../support/drivers');
const { root } = require('../../support/process');
const { newFolder, traceRun } = require('../../support/run/run');

const url = (file) => JSON.stringify(pathToFileURL(require.resolve(path.join(root, file))));

async function trace(inWorker, ending, flags) {
  const cwd = newFolder();
  fs.writeFileSync(
    path.join(cwd, 'app.mjs'),
    `import { isMainThread, parentPort, Worker } from 'node:worker_threads';
    if (isMainThread) {
      const worker = new Worker(new URL(import.meta.url));
      worker.on('message', () => setTimeout(() => ${ending}, 100));
    } else {
      const { create } = await import(${url('examples/node_modules/webgpu')});
      const { openDevice } = await import(${url('test/support/webgpu-queries/kit.mjs')});
      const { device, kernel, run } = await openDevice((globalThis.gpu = create([])));
      const work = kernel('work', { rounds: 1 });
      run(work);
      await device.queue.onSubmittedWorkDone();
      parentPort.postMessage(0);
      ${inWorker}
    }`,
  );
  return traceRun([process.execPath, 'app.mjs'], { cwd, flags, env: swiftShader() });
}

describe.each([[[]], [['--api=webgpu']], [['--api=webgpu', '--cpu']]])('with %j', (flags) => {
  test.each(['worker.terminate()', 'process.exit()'])('%s ends a Worker that submits', async (ending) => {
    const inWorker = '(function step() { run(work, work, work); setImmediate(step); })();';
    expect(await trace(inWorker, ending, flags)).toMatchObject({ status: 0, signal: null });
  });
});

test('a Worker that never yields is ended too', async () => {
  const ended = await trace('for (;;);', 'worker.terminate()', []);
  expect([ended.status, (await ended.read()).kernels]).toEqual([0, ['work']]);
});
