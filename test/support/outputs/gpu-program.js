// A Vulkan program for the live outputs. Its argument is JSON: `options` for a tracer, if it is to have one;
// `way`, as in test/support/program.js; and `steps`, each the name of one of STEPS.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { createGpuTracer } = require('../../..');
const { Device } = require('../vulkan');

const { options, way = 'layer', steps } = JSON.parse(process.argv[2]);
const attached = options && way === 'layer' ? createGpuTracer({ detail: 'zones', ...options }) : undefined;
const gpu = new Device({ hostQueryReset: true, calibratedTimestamps: true });
const tracer = (gpu.tracer = attached ?? (options && createGpuTracer({ vulkan: gpu.handles, ...options })));

function work(commands) {
  const timed = (name, ns) => (tracer ? commands.timed(name, ns) : commands.dispatch(ns, 1, name));
  timed('blur', 12_345);
  timed('sharpen', 6000);
}

const STEPS = {
  work: () => gpu.run(work),
  window: () => tracer.zone('step', STEPS.work),
  frame: () => tracer.frame(),
  flush: () => tracer.flush(),
  flushSync: () => tracer.flushSync(),
  close: () => tracer.close(),
  closeSync: () => tracer.closeSync(),
  warnings: () => console.log(JSON.stringify(tracer.stats().warnings)),
  mark: () => fs.writeSync(2, 'mark\n'),
  /** Keeps the event loop from turning until stdin is closed. */
  block: () => execFileSync('cat', { stdio: ['inherit', 'ignore', 'ignore'] }),
  child: () => execFileSync(process.execPath, [__filename, '{"steps":["work"]}']),
  trapSignals: () => process.on('SIGINT', () => {}),
  exit: () => process.exit(3),
};

(async () => {
  for (const step of steps) await STEPS[step]();
})();
