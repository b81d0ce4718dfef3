// Uses onnxruntime-node in the way that its argument names, and prints the results.
const { once } = require('node:events');
const { setTimeout } = require('node:timers/promises');
const { Worker, isMainThread, workerData } = require('node:worker_threads');
const { model } = require('./onnx-model');

const way = isMainThread ? process.argv[2] : workerData;
if (way === 'changed') {
  // This stands for a version whose sessions cannot end a profile. The tracer's hook is the first to read the exports
  // after the addon has filled them, so the change is made at that read.
  const { dlopen } = process;
  const withoutEnd = (Session) =>
    class extends Session {
      get endProfiling() {
        return undefined;
      }
    };
  process.dlopen = (module, ...rest) => {
    const { exports } = module;
    const changing = {
      get exports() {
        if (exports.InferenceSession) exports.InferenceSession = withoutEnd(exports.InferenceSession);
        return exports;
      },
    };
    dlopen(changing, ...rest);
  };
}
const ort = require('onnxruntime-node');

async function open({ prefix = '', width = 64, ...options } = {}) {
  const session = await ort.InferenceSession.create(model(prefix, width), {
    executionProviders: ['webgpu'],
    ...options,
  });
  async function infer(times, rows = 64) {
    const x = new ort.Tensor(new Float32Array(rows * width).fill(0.5), [rows, width]);
    for (let i = 0; i < times; i++) console.log(`${(await session.run({ x })).y.data.slice(0, 4)}`);
  }
  return { session, infer };
}

const WAYS = {
  async plain() {
    const { session, infer } = await open({ width: 512 });
    await infer(3, 128);
    await session.release();
  },
  async errors() {
    const print = (error) => console.log(error.message);
    await ort.InferenceSession.create(new Uint8Array(9), { executionProviders: ['webgpu'] }).catch(print);
    await open({ enableProfiling: 1 }).catch(print);
    const { session, infer } = await open();
    await infer(1);
    await session.run({ x: new ort.Tensor(new Float32Array(3), [3]) }).catch(print);
    session.endProfiling();
    await infer(1);
    await session.release();
    await session.release().catch(print);
  },
  async sessions() {
    const all = await Promise.all([open({ prefix: 'a/' }), open({ prefix: 'b/' })]);
    await (await open({ executionProviders: ['cpu'] })).infer(1);
    await Promise.all(all.map(({ infer }) => infer(2)));
    process.exit(0);
  },
  async worker() {
    await once(new Worker(__filename, { workerData: 'plain' }), 'exit');
  },
  async threads(options) {
    const { infer } = await open({ prefix: 'main/' });
    await infer(2);
    const ended = once(new Worker(__filename, { workerData: 'many', ...options }), 'exit');
    await Promise.all([ended, WAYS.many()]);
  },
  ownEnv: () => WAYS.threads({ env: {} }),
  async elsewhere() {
    Object.defineProperty(process, 'platform', { value: process.argv[3] });
    await (await open()).infer(2);
  },
  async many() {
    await (await open({ width: 512 })).infer(30);
  },
  async ownProfile() {
    const { session, infer } = await open({ enableProfiling: true, profileFilePrefix: 'own' });
    await infer(2);
    session.endProfiling();
    await infer(1);
    await session.release();
  },
  async long() {
    const { infer } = await open();
    await infer(Number(process.argv[3]));
    // One row takes other kernels than any run that was profiled.
    await infer(1, 1);
  },
  async paused() {
    const { infer } = await open();
    await infer(1);
    await setTimeout(1500);
    await infer(2);
  },
  async late() {
    const { infer } = await open();
    await infer(2);
    const delayEndNs =
      BigInt(process.env.GPU_TRACER_RUN_START_NS) + BigInt(process.env.GPU_TRACER_RUN_DELAY_NS);
    await setTimeout(Math.max(0, Number(delayEndNs - process.hrtime.bigint()) / 1e6) + 50);
    await infer(3);
  },
  async killed() {
    await (await open()).infer(Number(process.argv[3]));
    // The layer appends to the trace every few milliseconds.
    await setTimeout(500);
    process.kill(process.pid, 'SIGKILL');
  },
  async short() {
    await (await open()).infer(2);
  },
  changed: () => WAYS.short(),
};
WAYS[way]();
