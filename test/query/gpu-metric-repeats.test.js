// The figures that `explain` gets from a kernel that runs many times, with and without what restores its inputs.
const { figuresOfRepeats } = require('../../dist/query/gpu-metrics/repeats');

const [INTERVAL_NS, PEAK, SAMPLES] = [250_000, 2000, 400];
const PERIOD_NS = SAMPLES * INTERVAL_NS;
const period = (index) => ({ startNs: index * PERIOD_NS, endNs: (index + 1) * PERIOD_NS });
/** The kernel takes a quarter of the first period. */
const REPEATS = {
  withKernel: period(0),
  without: period(2),
  pauses: [period(1), period(3)],
  runs: 500,
  runNs: 50e3,
};

/** `memory` and `active` have a share for each of the four periods. The first sample of each is lost. */
const samplesOf = (memory, active, gpu = 'one') =>
  memory.map((share, index) => {
    const all = (value) => new Array(SAMPLES - 1).fill(value);
    return {
      ...{ gpu, intervalNs: INTERVAL_NS, peakGbPerSecond: PEAK, timeNs: period(index).startNs + INTERVAL_NS },
      durationsNs: all(INTERVAL_NS),
      shares: { memoryRead: all(share), memoryWrite: all(0), multiprocessors: all(active[index]) },
    };
  });

const BUSY = samplesOf([0.01 + 0.1 + 0.8 / 4, 0.01, 0.01 + 0.1, 0.01], [0.25, 0, 0, 0]);

test('what restoring the inputs and a display read is taken off', () => {
  const { shares, bytesPerRun } = figuresOfRepeats(BUSY, REPEATS).gpuMetrics;
  expect([shares.memory, shares.multiprocessors]).toEqual([0.8, 1]);
  expect(bytesPerRun).toBe(0.8 * PEAK * 50e3);
});

test('of several GPUs, the one that ran the kernel is taken', () => {
  const idle = samplesOf([0, 0, 0, 0], [0, 0, 0, 0], 'idle');
  const taken = samplesOf([0.5, 0.5, 0.5, 0.5], [1, 1, 1, 1], 'taken');
  expect(figuresOfRepeats([...idle, ...taken, ...BUSY], REPEATS)).toEqual(figuresOfRepeats(BUSY, REPEATS));
});

test('there are no figures if other work shows in a pause, or samples are missing', () => {
  const shared = samplesOf([0.3, 0, 0.1, 0], [0.25, 0, 0, 0.1]);
  expect(figuresOfRepeats(shared, REPEATS)).toEqual({ noGpuMetrics: 'shared' });
  expect(figuresOfRepeats(BUSY.slice(1), REPEATS)).toEqual({ noGpuMetrics: 'unsampled' });
});
