// Programs for `gpu-tracer run` on the simulated driver: node program.js [SCENARIO]
const { controls } = require('../support/simulated/driver');
const { Device } = require('../support/vulkan');

const gpu = new Device();

function repeat(count, action) {
  for (let i = 0; i < count; i++) action(i);
}
const steps = (commands, count, ns) => repeat(count, () => commands.dispatch(ns, 1, 'step').barrier());

const SCENARIOS = {
  steady() {
    const pair = (commands) =>
      commands.dispatch(2000, 1, 'short').barrier().dispatch(18_000, 1, 'long').barrier();
    repeat(400, () => gpu.run((commands) => repeat(20, () => pair(commands))));
  },
  // The driver's scale changes the time of a dispatch, and leaves its shape as it is.
  'long, then short'() {
    controls().set({ workScale: 100 });
    repeat(300, () => gpu.run((commands) => steps(commands, 4, 5000)));
    controls().set({ workScale: 1 });
    repeat(2000, () => gpu.run((commands) => steps(commands, 20, 5000)));
  },
  'one slow submit'() {
    repeat(400, (round) => {
      controls().set({ workScale: round === 380 ? 502 : 1 });
      gpu.run((commands) => steps(commands, 40, 5000));
    });
  },
  'rare shape'() {
    repeat(400, (round) =>
      gpu.run((commands) => {
        steps(commands, 40, 5000);
        if (round % 200 === 150) steps(commands, 1, 60e6);
      }),
    );
  },
  reused() {
    const recorded = gpu.record((commands) => [2000, 20_000].forEach((ns) => steps(commands, 20, ns)));
    repeat(100, () => gpu.queue().submit([recorded]).wait());
  },
};

SCENARIOS[process.argv[2] ?? 'steady']();
gpu.destroy();
