const path = require('node:path');
const {
  conditionalSuite,
  recordsSuite,
  runsOfSameName,
  verdictOf,
  withGraphs,
} = require('../support/cuda/records-suite');
const { countsOf, openTrace, traceProgram } = require('../support/cuda/run');
const { runProgram } = require('../support/program');
const { newFolder } = require('../support/run/run');
const { readRows } = require('../support/trace-rows');
const { standIn } = require('./support');

const cupti12Point8 = () => standIn(13, { VERSION: 26 });

recordsSuite(() => standIn(13));

describe('with CUPTI 12.8', () => {
  conditionalSuite(cupti12Point8);

  test('two compilations with one name are two kernels, although their records are alike', async () => {
    expect(await runsOfSameName(cupti12Point8(), [2, 5, 2], false)).toEqual([4, 5]);
  });

  test('in a graph they cannot be told apart, and their runs are given to neither', async () => {
    expect(await runsOfSameName(cupti12Point8(), [2, 5], true)).toEqual([2, 5, 7]);
  });
});

describe("loops that run more often than CUPTI's buffer holds", () => {
  // That is 349,524 runs.
  const program = withGraphs(({ cuda, build, loop }) => {
    const launchLoop = build(loop(10_000, () => {}));
    for (let i = 0; i < 36; i++) launchLoop();
    cuda.synchronize();
    cuda.spin(1000);
  });

  test('do no harm, and are counted once they cannot be timed', async () => {
    const run = await traceProgram(program, { env: cupti12Point8(), flags: ['--detail=submit'] });
    expect(run).toMatchObject({
      status: 0,
      warnings: expect.arrayContaining([expect.stringMatching(/has room for only/)]),
    });
    expect(run.dropped).toBeGreaterThan(0);
    expect(run.zones.length + run.dropped).toBe(38);
    expect(run.zones.map(({ durationNs }) => durationNs)).toContain(2500);
  });

  test('do no harm with CUPTI 12.4 either, which has to stop', async () => {
    const run = await traceProgram(program, { env: standIn(12), hasTrace: false });
    expect(run).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/CUDA is not traced from here on/),
    });
  });
});

test('each compilation has its own registers, and the same identity in another run', async () => {
  const program = withGraphs(({ cuda }, sizes) => {
    for (const size of sizes) cuda.launcher('same', cuda.load(`.entry same() { ${'ret;'.repeat(size)} }`))(0);
  });
  const kernelsOf = async (sizes) => {
    const { trace } = await traceProgram(program, { env: standIn(), args: sizes });
    const rows = (await readRows(trace)).ofKind('dispatch');
    return rows.map(({ kernel }) => [kernel.identity, kernel.attributes.get('statistic:Registers')]);
  };
  const kernels = await kernelsOf([1, 2, 8]);
  expect(kernels.map(([, registers]) => registers)).toEqual([11, 12, 18]);
  expect(new Set(kernels.map(([identity]) => identity)).size).toBe(3);
  expect((await kernelsOf([8, 2, 1])).reverse()).toEqual(kernels);
});

test('a kernel that launches another, through a function, has that in the time of its submission', async () => {
  const program = withGraphs(({ cuda }) => {
    const module = cuda.load(`
      .extern .func __cudaCDP2LaunchDeviceV2();
      .func helper() { call __cudaCDP2LaunchDeviceV2, (); }
      .entry launchChild() { call helper, (); }
      .entry other() { ret; }`);
    cuda.launcher('launchChild', module)(2e8);
    cuda.launcher('other', module)(0);
  });
  const run = await traceProgram(program, { env: standIn() });
  expect(run.named('submit').map(({ durationNs }) => durationNs)).toEqual([200_001_500, 1500]);
  expect(countsOf(run.zones)).toEqual({
    'submit submit': 2,
    'dispatch launchChild': 1,
    'dispatch other': 1,
    'dispatch (work launched by the GPU)': 1,
  });
  expect(run.dropped).toBe(1);
});

test('the gap that a graph from before the tracer leaves is not idle time', async () => {
  const program = withGraphs(async ({ cuda, product, buildForGpu, launchFromGpu, kernels }, output) => {
    const launchOuter = buildForGpu(launchFromGpu(kernels((options) => cuda.spin(2e8, options))));
    const tracer = product.createGpuTracer({ output });
    launchOuter();
    launchOuter();
    await tracer.close();
  });
  const trace = path.join(newFolder(), 'late.gputrace');
  await runProgram(program, { env: standIn(), args: trace });
  expect(await verdictOf(await openTrace(trace))).toMatchObject({ cause: 'untimed' });
});

test("the time of a prefetch is not idle time, nor the host's", async () => {
  const program = withGraphs(({ cuda }) => {
    cuda.spin(0);
    cuda.call('cuMemPrefetchAsync_v2', cuda.allocate(4), 3e9, 1, 0, 0);
    cuda.spin(0);
  });
  expect(await verdictOf(await traceProgram(program, { env: standIn() }))).toMatchObject({
    cause: 'untimed',
  });
});
