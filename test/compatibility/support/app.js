// A Vulkan program to trace. Its argument names one of WORKLOADS.
const { setTimeout: sleep } = require('node:timers/promises');
const { controls, skipTime } = require('../../support/simulated/driver');
const { Device } = require('../../support/vulkan');

const kernel = (name, ns) => (commands) => commands.dispatch(ns, 1, name);

const WORKLOADS = {
  /** Two kernels in one submission. It prints the variables by which libraries are asked to name their kernels. */
  twoKernels(gpu) {
    gpu.run((commands) => commands.dispatch(30_000, 2, 'blur').barrier().dispatch(10_000, 1, 'sharpen'));
    const { GGML_VK_DEBUG_MARKERS = null, NODE_OPTIONS = null } = process.env;
    console.log(JSON.stringify({ pid: process.pid, GGML_VK_DEBUG_MARKERS, NODE_OPTIONS }));
  },

  /** Likewise, and stays long enough for the counters to be sampled many times at a high rate. */
  async twoKernelsThenWait(gpu) {
    WORKLOADS.twoKernels(gpu);
    await sleep(100);
  },

  /** Work after 0, 150 and 300 seconds. */
  threePeriods(gpu) {
    for (const name of ['early', 'middle', 'late']) {
      gpu.run(kernel(name, 1000));
      skipTime(150_000);
    }
  },

  /** Some hundreds of kilobytes of trace between two kernels. */
  flood(gpu) {
    gpu.run(kernel('first', 1000));
    for (let i = 0; i < 400; i++) {
      gpu.run((commands) => {
        for (let j = 0; j < 100; j++) commands.dispatch(1, 1, 'flood');
      });
    }
    gpu.run(kernel('last', 1000));
  },

  /** One of each finding: a slow first run, short kernels, idle time, and five queues. */
  findings(gpu) {
    controls().set({ workScale: 5000 });
    gpu.run(kernel('compiled', 1000));
    controls().set({ workScale: 1 });
    skipTime(100_000);
    for (let i = 0; i < 30; i++) gpu.run(kernel('compiled', 1000));
    for (const queue of gpu.queues.slice(1)) queue.submit([gpu.record(kernel('other', 2000))]).wait();
  },

  before(gpu) {
    for (let i = 0; i < 20; i++) for (const name of ['blur', 'old']) gpu.run(kernel(name, 10_000));
  },

  after(gpu) {
    for (let i = 0; i < 20; i++) for (const name of ['blur', 'new']) gpu.run(kernel(name, 11_000));
  },

  measured(gpu) {
    performance.mark('begun');
    WORKLOADS.twoKernels(gpu);
    performance.measure('all work', 'begun');
  },

  fails(gpu) {
    WORKLOADS.twoKernels(gpu);
    process.exitCode = 7;
  },
};

(async () => {
  const gpu = new Device({ queuesPerFamily: 5 });
  await WORKLOADS[process.argv[2]](gpu);
  gpu.destroy();
})();
