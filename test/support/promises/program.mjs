// The programs of suite.js: `program.mjs SOURCE SCENARIO [ARGUMENTS]`.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { GPUS } from './gpus.mjs';

const require = createRequire(import.meta.url);
const SELF = fileURLToPath(import.meta.url);
const [source, scenario, ...args] = isMainThread ? process.argv.slice(2) : workerData;
const { connect, open } = GPUS[source];

const print = (value) => writeSync(1, `${JSON.stringify(value)}\n`);
const times = (count, action) => Array.from({ length: count }, (_, index) => action(index));

async function startTracer(options) {
  const { createGpuTracer } = require(process.env.TRACER_COPY ?? '../../..');
  return createGpuTracer({ ...(await connect()), ...options });
}

async function doWork(count) {
  const gpu = await open();
  times(count, () => gpu.run());
  await gpu.idle();
  return gpu;
}

const ENDINGS = {
  returning() {},
  'process.exit()': () => process.exit(3),
  'Deno.exit()': () => globalThis.Deno.exit(3),
  throwing() {
    throw new Error('The program fails.');
  },
  async killed() {
    await sleep(500);
    process.kill(process.pid, 'SIGKILL');
  },
  async terminated() {
    parentPort.postMessage('stop me');
    await sleep(1e6);
  },
};

const SCENARIOS = {
  async ends(ending) {
    await doWork(5);
    await ENDINGS[ending]();
  },

  async neverWaits(ending) {
    const gpu = await doWork(1);
    times(4, () => gpu.run());
    await ENDINGS[ending]();
  },

  async neverYields() {
    const gpu = await doWork(1);
    for (let i = 0; i < 60; i++) {
      gpu.run();
      for (const endMs = Date.now() + 15; Date.now() < endMs;);
    }
    process.kill(process.pid, 'SIGKILL');
  },

  async submitsAtExit() {
    const gpu = await doWork(1);
    let events = 0;
    process.on('beforeExit', () => events++ < 5 && gpu.run());
    process.on('exit', () => (gpu.run(), gpu.device?.destroy(), print(events)));
    gpu.run();
  },

  async workers(ending) {
    const options = ending === 'with an env of their own' && { env: {} };
    for (let i = 0; i < 3; i++) {
      const worker = new Worker(SELF, {
        workerData: [source, 'ends', options ? 'returning' : ending],
        ...options,
      });
      worker.on('message', () => worker.terminate()).on('error', () => {});
      await new Promise((done) => worker.on('exit', done));
    }
  },

  async twoProcesses() {
    for (let i = 0; i < 2; i++) await once(fork(SELF, [source, 'ends', 'returning']), 'exit');
  },

  /** Three processes have one output open at the same time. */
  async shareOutput(output) {
    const children = times(3, () => fork(SELF, [source, 'writeOutput', output]));
    await Promise.all(children.map((child) => once(child, 'message')));
    await Promise.all(children.map((child) => (child.send('close'), once(child, 'exit'))));
  },

  async writeOutput(output) {
    const tracer = await startTracer({ output });
    await doWork(10);
    await tracer.flush();
    if (process.send) {
      process.send('done');
      await once(process, 'message');
    }
    await tracer.close();
    process.exit(0);
  },

  async waitsForInput() {
    await doWork(7);
    print('ready');
    await once(process.stdin.resume(), 'end');
  },

  async ownTracer() {
    const tracer = await startTracer();
    const gpu = await open();
    for (let i = 0; i < 4; i++) await tracer.zone('step', () => (gpu.run(), gpu.idle()));
    print([...(await tracer.close())].filter(({ kind }) => kind === 'dispatch').length);
  },

  /** Each round has a zone with its number. */
  async rounds(count) {
    const tracer = await startTracer();
    const gpu = await open();
    for (let i = 0; i < +count; i++) {
      await tracer.zone(`round ${i}`, () => (times(40, () => gpu.run()), gpu.idle()));
      // CUDA's work would otherwise be written so long after its zone's begin that a small ring has lost that.
      if (gpu.recordsLate) await tracer.flush();
    }
    await tracer.close();
  },

  async pendingLimit() {
    const tracer = await startTracer({ maxPendingZones: 2 });
    const gpu = await open();
    gpu.run(2000);
    times(300, () => gpu.run());
    const timed = [...(await tracer.close())].filter(({ kind }) => kind === 'dispatch').length;
    print({ timed, ...tracer.stats() });
  },

  async nameLimit() {
    const tracer = await startTracer();
    const gpu = await open();
    const source = { file: 'app.js', line: 1 };
    for (let i = 0; i < 49_200; i++) tracer.zone(`zone ${i}`, () => {}, { source });
    await tracer.flush();
    tracer.zone('late', () => (gpu.runLabelled ? gpu.runLabelled(['late 1', 'late 2']) : gpu.run()));
    const zones = [...(await tracer.close())].filter(({ kind }) => kind === 'zone' || kind === 'label');
    print({ zones: zones.map(({ kind, name }) => `${kind} ${name}`), warnings: tracer.stats().warnings });
  },

  async computes() {
    const gpu = await doWork(20);
    print(await gpu.result());
  },

  async concurrent(detail) {
    const tracer = await startTracer({ detail });
    const gpu = await open();
    [1, 20_000].forEach((size) => gpu.run(size));
    await tracer.flush();
    async function request(size) {
      for (let i = 0; i < 2; i++) await (gpu.run(size), gpu.idle());
    }
    await Promise.all([tracer.zone('small', () => request(1)), tracer.zone('large', () => request(20_000))]);
    print([...(await tracer.close())]);
  },

  async untracedDevice() {
    const gpu = await doWork(1);
    const tracer = await startTracer();
    await tracer.zone('step', () => (gpu.run(), gpu.idle()));
    const batch = await tracer.close();
    print({ zones: [...batch].filter(({ kind }) => kind === 'zone'), ...tracer.stats() });
  },
};

await SCENARIOS[scenario](...args);
