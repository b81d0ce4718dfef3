// The ways in which a program ends, or lets go of WebGPU, while the tracer still waits for timestamps.
const path = require('node:path');
const { temporaryDirectory } = require('../../../support/process');
const { readZones } = require('../../../support/trace');
const { runWebGpu } = require('../../../support/webgpu-queries/run');

const directory = temporaryDirectory();

/** Waits for one kernel in the given way, and ends while others are in flight. */
async function inWorker({ open, require }, { output, wait, ending }) {
  const { kernel, run, submit, device, data } = await open({ output });
  const [awaited, late] = [kernel('awaited'), kernel('late', { rounds: 3_000_000 })];
  const target = device.createBuffer({ size: 4, usage: 0x9 });
  run(awaited);
  submit((encoder) => encoder.copyBufferToBuffer(data, 0, target, 0, 4));
  if (wait === 'queue') await device.queue.onSubmittedWorkDone();
  run(late);
  if (wait === 'buffer') await target.mapAsync(1);
  run(late);
  if (ending === 'exit') process.exit(3);
  if (ending === 'throw') throw new Error('The Worker fails.');
  require('node:worker_threads').parentPort.postMessage('stop me');
  await new Promise(() => setInterval(() => {}, 1000));
}

test.each([
  ['terminate', 'queue', 1],
  ['terminate', 'buffer', 1],
  ['exit', 'queue', 3],
  ['throw', 'buffer', 1],
])(
  'a Worker that ends by %s after a wait on its %s leaves the process alive, and the awaited work in the trace',
  async (ending, wait, status) => {
    const output = path.join(directory, `${ending}-${wait}.gputrace`);
    const program = ({ require }, { source, args }) => {
      const { MAIN, programVariable } = require('./run.js');
      const env = { ...process.env, ...programVariable(source, { args }) };
      const worker = new (require('node:worker_threads').Worker)(MAIN, { env, execArgv: [] });
      worker.on('message', () => worker.terminate()).on('error', () => {});
      return new Promise((done) => worker.on('exit', done));
    };
    const args = { source: String(inWorker), args: { output, wait, ending } };
    expect(await runWebGpu(program, { args })).toBe(status);
    const { zones, dropped, complete } = await readZones(output);
    expect(zones.slice(0, 2).map(({ name }) => name)).toEqual(['awaited', 'submit']);
    // The two late submits are either timed or counted, and so is the copy.
    expect([zones.length + dropped, complete]).toEqual([7, true]);
  },
);

test('the GPU object stays alive for work in flight, although the program has dropped it', async () => {
  const { alive, zones } = await runWebGpu(async ({ create, product, openDevice }) => {
    const start = async () => {
      const gpu = await create();
      const tracer = product.createGpuTracer({ webgpu: gpu });
      const { kernel, run, device } = await openDevice(gpu);
      return { tracer, weak: new WeakRef(gpu), submit: () => run(kernel('work')), device };
    };
    const { tracer, weak, submit } = await start();
    await new Promise((done) => setTimeout(done, 10));
    submit();
    globalThis.gc();
    return { alive: weak.deref() !== undefined, zones: (await tracer.close()).length };
  });
  expect({ alive, zones }).toEqual({ alive: true, zones: 2 });
});
