// Work that CUPTI gives no sound time for is counted and explained.
const { countsOf } = require('../support/cuda/run');
const { runProgram } = require('../support/program');
const { standIn } = require('./support');

/** Launches a kernel in the zone "first", and a graph of three in the zone "second". */
async function kernelAndGraph({ require, product }) {
  const tracer = product.createGpuTracer();
  const cuda = require('./cuda/driver').openCuda();
  const stream = cuda.createStream();
  const launchGraph = await cuda.capture(stream, () => [1, 2, 3].forEach(() => cuda.spin(1000, { stream })));
  const zones = [];
  for (const [name, launch] of [
    ['first', () => cuda.spin(1000, { stream })],
    ['second', launchGraph],
  ]) {
    tracer.zone(name, launch);
    zones.push(...(await tracer.flush()));
  }
  return { zones, ...tracer.stats() };
}

const LOST_KERNEL = { 'zone second': 1, 'submit submit': 1, 'dispatch spin': 3 };
const LOST_NODE = { 'zone first': 1, 'submit submit': 1, 'dispatch spin': 3 };

test.each([
  [{ DROP: 1 }, LOST_KERNEL, /had no memory for their records/],
  [{ DROP: 4 }, LOST_NODE, /had no memory for their records/],
  [{ NO_TIMES: 1 }, LOST_KERNEL, /had no memory for their records/],
  [{ NO_TIMES: 2 }, LOST_NODE, /had no memory for their records/],
  [{ BAD_CLOCK: 1 }, LOST_KERNEL, /impossible timestamps/],
  [{ BAD_CLOCK: 3 }, LOST_NODE, /impossible timestamps/],
])('with %j, the kernel, its submission and its zone have no time', async (faults, counts, cause) => {
  const { zones, dropped, invalid, warnings } = await runProgram(kernelAndGraph, {
    env: standIn(13, faults),
  });
  expect(countsOf(zones)).toEqual(counts);
  expect(dropped + invalid).toBe(3);
  expect(warnings).toEqual([expect.stringMatching(cause)]);
});

/** Longer than a test's program may live, so such a kernel never ends. */
const A_DAY_NS = 86_400e9;

test.each([
  ['finished', 0],
  ['still runs', A_DAY_NS],
])(
  'a profiler that takes CUPTI over while earlier work has %s gets the rest, which is counted',
  async (_, ns) => {
    const program = async ({ require, product }, ns) => {
      const tracer = product.createGpuTracer();
      const cuda = require('./cuda/driver').openCuda();
      cuda.spin(ns);
      if (ns === 0) await tracer.flush();
      require('koffi').load('libcupti.so.13').func('void standInTakeOver()')();
      for (let i = 0; i < 3000; i++) cuda.spin(0);
      await tracer.flush({ timeoutMs: 20_000 });
      return tracer.stats();
    };
    expect(await runProgram(program, { env: standIn(), args: ns })).toMatchObject({
      dropped: ns === 0 ? 6000 : 6002,
      warnings: [expect.stringMatching(/another profiler in the process/)],
    });
  },
);

test('graphs and fills whose records another profiler took are counted too', async () => {
  const program = async ({ require, product }, fills) => {
    const tracer = product.createGpuTracer();
    const cuda = require('./cuda/driver').openCuda();
    const [stream, number] = [cuda.createStream(), cuda.allocate(4)];
    const launchGraph = await cuda.capture(stream, () => cuda.spin(0, { stream }));
    require('koffi').load('libcupti.so.13').func('void standInTakeOver()')();
    if (fills === 0) launchGraph();
    for (let i = 0; i < fills; i++) cuda.fill(number, 4);
    await tracer.flush();
    return tracer.stats();
  };
  for (const fills of [0, 3000]) {
    const { dropped, warnings } = await runProgram(program, { env: standIn(), args: fills });
    expect(dropped).toBeGreaterThan(fills);
    expect(warnings).toEqual([expect.stringMatching(/another profiler in the process/)]);
  }
});

test('a dropped record takes nothing from the kernels that were in flight with it', async () => {
  const program = async ({ require, product }) => {
    const tracer = product.createGpuTracer();
    const cuda = require('./cuda/driver').openCuda();
    for (const name of ['a', 'b', 'c']) tracer.zone(name, () => cuda.spin(5e7));
    return [...(await tracer.flush())].filter(({ kind }) => kind === 'zone').map(({ name }) => name);
  };
  expect(await runProgram(program, { env: standIn(13, { DROP: 2 }) })).toEqual(['a', 'c']);
});

test('a call that gives the GPU nothing to do loses nothing, and leaves the time of its zone alone', async () => {
  const program = async ({ require, product }) => {
    const tracer = product.createGpuTracer();
    const cuda = require('./cuda/driver').openCuda();
    const number = cuda.allocate(4);
    tracer.zone('both', () => {
      cuda.spin(1e6);
      cuda.call('cuMemcpyHtoD_v2', number, new Uint32Array(1), 0);
    });
    return { zones: [...(await tracer.flush())], ...tracer.stats() };
  };
  const { zones, dropped } = await runProgram(program, { env: standIn() });
  expect(zones.map(({ kind, busyNs }) => [kind, busyNs]).sort()).toEqual(
    ['dispatch', 'submit', 'zone'].map((kind) => [kind, 1_001_500]),
  );
  expect(dropped).toBe(0);
});

test('past maxPendingZones, a kernel that never ends is given up, and the work that it held back is kept', async () => {
  const program = async ({ require, product }) => {
    const tracer = product.createGpuTracer({ maxPendingZones: 100 });
    const cuda = require('./cuda/driver').openCuda();
    cuda.spin(1e12, { stream: cuda.createStream() });
    for (let i = 0; i < 299; i++) cuda.spin(0);
    return { length: (await tracer.flush()).length, ...tracer.stats() };
  };
  const { length, dropped, warnings } = await runProgram(program, { env: standIn() });
  expect(length + dropped).toBe(600);
  // The flush that gives it up also loses any short kernel that is running at that moment.
  expect(length).toBeGreaterThan(500);
  expect(warnings).toContainEqual(expect.stringMatching(/maxPendingZones/));
});

test('a zone whose kernel ran wholly beside the one before it has no time', async () => {
  const program = async ({ require, product }) => {
    const tracer = product.createGpuTracer();
    const cuda = require('./cuda/driver').openCuda();
    tracer.zone('long', () => cuda.spin(5e8));
    cuda.call('standInOverlapNext', 1e7);
    tracer.zone('short', () => cuda.spin(1e6));
    return { zones: [...(await tracer.flush())], ...tracer.stats() };
  };
  const { zones, dropped, warnings } = await runProgram(program, { env: standIn() });
  expect(countsOf(zones)).toEqual({ 'zone long': 1, 'submit submit': 2, 'dispatch spin': 2 });
  expect([dropped, warnings]).toEqual([1, [expect.stringMatching(/ran wholly beside/)]]);
});

test('time in which two kernels of a stream overlap counts once for the zone around them', async () => {
  const program = async ({ require, product }) => {
    const tracer = product.createGpuTracer();
    const cuda = require('./cuda/driver').openCuda();
    tracer.zone('both', () => {
      cuda.spin(5e8);
      cuda.call('standInOverlapNext', 1e6);
      cuda.spin(3e6);
    });
    return [...(await tracer.flush())];
  };
  const zones = await runProgram(program, { env: standIn() });
  const [first, second] = zones.filter(({ kind }) => kind === 'dispatch');
  expect([first.durationNs, second.durationNs, first.endNs - second.startNs]).toEqual([
    500_001_500,
    3_001_500,
    1_000_000n,
  ]);
  expect(zones.find(({ kind }) => kind === 'zone')).toMatchObject({
    busyNs: 502_003_000,
    durationNs: 502_003_000,
  });
});

test("a flight recorder has CUDA's work, with its zones and its calls", async () => {
  const { rows, calls, complete } = await runProgram(
    async ({ require, product }) => {
      const tracer = product.createGpuTracer({ keep: true });
      const cuda = require('./cuda/driver').openCuda();
      for (let i = 0; i < 3; i++) tracer.zone('request', () => cuda.spin(1000));
      const trace = await product.openTrace(await tracer.save());
      const { zones, complete } = await trace.report();
      const calls = await trace.group('hostSpans', { by: 'activity' });
      return { rows: zones.map(({ name, count }) => `${name} ${count}`).sort(), calls, complete };
    },
    { env: standIn(13) },
  );
  expect({ rows, complete }).toEqual({ rows: ['request 3', 'spin 3', 'submit 3'], complete: true });
  expect(calls).toContainEqual(expect.objectContaining({ keys: ['submit'], count: 3 }));
});
