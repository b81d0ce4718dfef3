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
import { commonScenarios, times } from './scenarios.mjs';

const require = createRequire(import.meta.url);
const SELF = fileURLToPath(import.meta.url);
const [source, scenario, ...args] = isMainThread ? process.argv.slice(2) : workerData;
const { connect, open } = GPUS[source];

const print = (value) => writeSync(1, `${JSON.stringify(value)}\n`);

async function startTracer(options) {
  const { createGpuTracer } = require(process.env.TRACER_COPY ?? '../../..');
  return createGpuTracer({ ...(await connect()), ...options });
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

const { doWork, scenarios } = commonScenarios({ open, startTracer, print, ENDINGS });

const SCENARIOS = {
  ...scenarios,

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
};

await SCENARIOS[scenario](...args);
