// A Vulkan program for `gpu-tracer run`. Each argument is a step: one of STEPS, with its own arguments after colons.
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { Device, Instance } = require('../vulkan');

let [gpu, tracer, recorded] = [];
const device = () => (gpu ??= new Device());
const kernel = (name) => (commands) => commands.dispatch(1, 1, name);
const say = (text) => fs.writeSync(1, `${text}\n`);
/** Seconds since `run` started the command. */
const age = () => Number(process.hrtime.bigint() - BigInt(process.env.GPU_TRACER_RUN_START_NS)) / 1e9;

async function until(condition) {
  while (!condition()) await sleep(5);
}

const STEPS = {
  instance: () => new Instance(),
  device,
  destroy: () => device().destroy(),
  tracer: () => (tracer = require('../../..').createGpuTracer()),
  /** One submit, with `count` dispatches. */
  work: (name, count = 1) =>
    device().run((commands) => {
      for (let i = 0; i < count; i++) kernel(name)(commands);
    }),
  zone: (name, inner) => tracer.zone(name, () => STEPS.work(inner)),
  begin: (name) => tracer.beginZone(name),
  collected: async () => say([...(await tracer.flush())].map(({ name }) => name).join(',')),
  record: (name) => (recorded = device().record(kernel(name))),
  replay: () => device().queue().submit([recorded]).wait(),
  /** Each dispatch holds the number of its round as its second group count. A thousand rounds take some 500 kB. */
  async flood(name, rounds, pauseMs) {
    for (let round = 1; round <= rounds; round++) {
      device().run((commands) => {
        for (let i = 0; i < 50; i++) commands.dispatch(0, round, name);
      });
      if (pauseMs) await sleep(Number(pauseMs));
    }
  },
  /** One dispatch in each submit, each under a name of its own. */
  names(count) {
    for (let i = 1; i <= count; i++)
      device().run((commands) => commands.beginLabel(`layer ${i} of a model`).dispatch(1).endLabel());
  },
  say,
  pid: () => say(`pid ${process.pid}`),
  age: () => say(`age ${age()}`),
  untilAge: (seconds) => until(() => age() > seconds),
  untilFile: (file) => until(() => fs.existsSync(file)),
  touch: (file) => fs.writeFileSync(file, ''),
  sleep: (ms) => sleep(Number(ms)),
  /** Long enough for any test, and short enough not to outlive a failed one by much. */
  hang: () => sleep(60_000),
  exit: (status) => process.exit(Number(status)),
  exitAtOnce: () => require('koffi').load('libc.so.6').func('void _exit(int)')(0),
  abort: () => process.abort(),
};

(async () => {
  for (const step of process.argv.slice(2)) {
    const [name, ...args] = step.split(':');
    await STEPS[name](...args);
  }
})();
