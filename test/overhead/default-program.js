// Programs for a plain `gpu-tracer run` on the simulated driver: node default-program.js SCENARIO
const { sleepSync } = require('../../dist/util/real-clock');
const { controls } = require('../support/simulated/driver');
const { Device, Instance } = require('../support/vulkan');

const scenario = process.argv[2];
const tracer = scenario === 'own tracer' && require('../..').createGpuTracer();
const gpu = new Device(
  scenario === 'llama' ? { instance: new Instance({ application: 'ggml-vulkan' }) } : {},
);

function record(dispatches, ns, oneTime = true) {
  const fill = (commands) => {
    for (let i = 0; i < dispatches; i++) commands.dispatch(ns, 1, 'step').barrier();
  };
  return gpu.record(fill, { oneTime });
}

/** Each buffer is recorded while the one before it runs, and is slower to run than to record. */
function work(submits, dispatches, ns) {
  for (let i = 0, before; i <= submits; i++) {
    const buffer = i < submits && record(dispatches, ns);
    const next = buffer && { buffer, fence: gpu.queue().submit([buffer]) };
    before?.fence.wait();
    before?.buffer.free();
    before = next;
  }
}

/** The second in which everything is timed counts from the start of the command. */
const passFirstSecond = () => sleepSync(1000);

const SCENARIOS = {
  costly: () => (passFirstSecond(), work(400, 100, 60_000)),
  'costly at once': () => work(200, 100, 60_000),
  'little work': () => (passFirstSecond(), work(2, 100, 60_000)),
  cheap: () => (passFirstSecond(), work(100, 5, 5e6)),
  'own tracer'() {
    SCENARIOS.costly();
    const batch = tracer.closeSync();
    console.log(
      JSON.stringify([[...batch].filter(({ kind }) => kind === 'dispatch').length, batch.warnings]),
    );
  },
  bursts() {
    for (let i = 0; i < 8; i++) (sleepSync(500), work(20, 100, 60_000));
  },
  reused() {
    SCENARIOS.costly();
    const buffer = gpu.record((commands) =>
      commands.dispatch(5000, 1, 'replayed').dispatch(5000, 1, 'replayed'),
    );
    for (let i = 0; i < 50; i++) gpu.queue().submit([buffer]).wait();
  },
  llama() {
    gpu.queue().beginLabel('graph');
    gpu.run((commands) => commands.beginLabel('node').dispatch(5000, 1, 'step').endLabel());
    gpu.queue().endLabel();
    console.log(controls().count('labelCommands'));
  },
};

SCENARIOS[scenario]();
gpu.destroy();
