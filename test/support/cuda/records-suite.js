// Work whose records are missing, or do not say where they belong, on the real driver or on the stand-in.
const { runProgram } = require('../program');
const { countsOf, traceProgram } = require('./run');
const { expectSpin } = require('./suite');

/** Makes a program of a function that gets CUDA and the steps of graphs.js. */
const withGraphs = (use) => `async (context, args) => {
  const cuda = context.require('./cuda/driver').openCuda();
  const value = await (${use})({ ...context, cuda, ...context.require('./cuda/graphs').graphSteps(cuda) }, args);
  cuda.synchronize();
  return value;
}`;

const kernelsOf = ({ zones }) => countsOf(zones.filter(({ kind }) => kind === 'dispatch'));
const verdictOf = async (run) => (await run.report()).findings.find(({ type }) => type === 'verdict');

function conditionalSuite(driver) {
  const trace = (use) => traceProgram(withGraphs(use), { env: driver() });

  test('each run of a loop is in the launch that it belongs to, whatever its stream', async () => {
    const run = await trace(({ cuda, build, loop, kernels }) => {
      const number = cuda.allocate(4);
      const onlyLoop = build(loop(40, (options) => cuda.spin(2e5, options)));
      const withKernel = build(
        kernels((options) => cuda.add(number, options)),
        loop(7, (options) => cuda.spin(2e5, options)),
      );
      const [first, second] = [cuda.createStream(), cuda.createStream()];
      for (let i = 0; i < 3; i++) {
        onlyLoop(first);
        withKernel(second);
      }
      cuda.synchronize();
      onlyLoop(second);
    });
    expect(run).toMatchObject({ status: 0, dropped: 0, warnings: [] });
    expect(kernelsOf(run)).toEqual({
      'dispatch add<int, 1>': 3,
      'dispatch spin': 181,
      'dispatch repeat': 181,
    });
    const spinsIn = ({ id }) => run.named('spin').filter(({ parentId }) => parentId === id).length;
    expect(run.named('submit').map(spinsIn).filter(Boolean).sort()).toEqual([40, 40, 40, 40, 7, 7, 7]);
    expect(run.named('Memset')).toEqual([]);
  });

  test('only the bodies that ran are there, for each type of node and for one inside another', async () => {
    const run = await trace(({ cuda, build, conditional, loop, kernels }) => {
      const spins = (count) =>
        kernels((options) => Array.from({ length: count }, () => cuda.spin(0, options)));
      build(conditional('if', 0, () => [spins(1)]))();
      build(conditional('if', 0, () => [spins(2), spins(4)]))();
      build(conditional('switch', 2, () => [spins(8), spins(16), spins(32)]))();
      build(conditional('if', 1, () => [loop(64, (options) => cuda.spin(0, options))]))();
    });
    expect(kernelsOf(run)).toEqual({ 'dispatch spin': 4 + 32 + 64, 'dispatch repeat': 64 });
    expect(run).toMatchObject({ dropped: 0, warnings: [] });
  });

  test('flush() waits for a loop, and its zone has its time', async () => {
    const program = withGraphs(async ({ cuda, product, build, loop }) => {
      const tracer = product.createGpuTracer();
      const launchLoop = build(loop(10, (options) => cuda.spin(1e7, options)));
      await tracer.flush();
      tracer.zone('loop', launchLoop);
      return [...(await tracer.flush())];
    });
    const zones = await runProgram(program, { env: driver() });
    expect(kernelsOf({ zones })).toEqual({ 'dispatch spin': 10, 'dispatch repeat': 10 });
    expectSpin(zones.find(({ name }) => name === 'loop').busyNs, 1e8, 20);
  });

  test.each(['alone', 'beside a kernel'])(
    'a loop from before the tracer, %s, gives its zone no time',
    async (where) => {
      const program = withGraphs(async ({ cuda, product, build, loop, kernels }, isAlone) => {
        const spin = (options) => cuda.spin(1e5, options);
        const launchLoop = build(...(isAlone ? [] : [kernels(spin)]), loop(10, spin));
        const tracer = product.createGpuTracer();
        tracer.zone('loop', launchLoop);
        return { zones: [...(await tracer.flush())], ...tracer.stats() };
      });
      const { zones, warnings } = await runProgram(program, { env: driver(), args: where === 'alone' });
      expect(zones.filter(({ kind }) => kind !== 'dispatch')).toEqual([]);
      expect(warnings).toEqual([expect.stringMatching(/a graph that is older than the tracer/)]);
    },
  );

  test('a graph from before the tracer, with branches and a child graph, is timed', async () => {
    const program = withGraphs(async ({ cuda, product, build, child, kernels }) => {
      const spin = kernels((options) => cuda.spin(1e5, options));
      const graphs = [build(spin, spin, spin, child(spin)), build(child(spin, spin))];
      const tracer = product.createGpuTracer();
      tracer.zone('graphs', () => graphs.forEach((launchGraph) => launchGraph()));
      return { zones: [...(await tracer.flush())], ...tracer.stats() };
    });
    const { zones, warnings } = await runProgram(program, { env: driver() });
    expect([countsOf(zones), warnings]).toEqual([
      { 'zone graphs': 1, 'submit submit': 2, 'dispatch spin': 6 },
      [],
    ]);
  });
}

function unrecordedSuite(driver) {
  const trace = (use) => traceProgram(withGraphs(use), { env: driver() });

  test('a graph that a kernel launches is part of the time of its submission', async () => {
    const run = await trace(({ cuda, build, launchFromGpu, kernels }) => {
      const spin = kernels((options) => cuda.spin(1e8, options));
      const [launchOuter, launchPlain] = [build(launchFromGpu(spin)), build(spin)];
      for (let i = 0; i < 3; i++) launchOuter();
      launchPlain();
    });
    expect(countsOf(run.zones)).toEqual({
      'submit submit': 4,
      'dispatch launchGraph': 3,
      'dispatch (work launched by the GPU)': 3,
      'dispatch spin': 1,
    });
    for (const { durationNs } of run.named('submit')) expectSpin(durationNs, 1e8);
    expect(run).toMatchObject({
      dropped: 3,
      warnings: [expect.stringMatching(/work launched by the GPU itself/)],
    });
    expect(await verdictOf(run)).toMatchObject({ cause: 'gpu' });
  });

  test('if that graph is older than the tracer, a warning says that work is missing', async () => {
    const program = withGraphs(async ({ cuda, product, buildForGpu, launchFromGpu, kernels }) => {
      // Without that flag, the graph would crash once any profiler has attached.
      const launchOuter = buildForGpu(launchFromGpu(kernels((options) => cuda.spin(2e8, options))));
      const tracer = product.createGpuTracer();
      launchOuter();
      await tracer.flush();
      return tracer.stats().warnings;
    });
    expect(await runProgram(program, { env: driver() })).toEqual([
      expect.stringMatching(/work launched by the GPU in a graph that is older than the tracer/),
    ]);
  });

  test('calls and graphs that give the GPU nothing to do lose nothing after them', async () => {
    const run = await trace(({ cuda, build, child }) => {
      const number = cuda.allocate(4);
      const graphs = [build(), build(child())];
      for (let i = 0; i < 4000; i++) cuda.call('cuMemcpyHtoD_v2', number, new Uint32Array(1), 0);
      for (let i = 0; i < 4000; i++) cuda.fill(number, 0);
      for (let i = 0; i < 4000; i++) graphs[i % 2]();
      for (let i = 0; i < 100; i++) cuda.spin(1e4);
    });
    expect(countsOf(run.zones)).toEqual({ 'submit submit': 100, 'dispatch spin': 100 });
    expect(run).toMatchObject({ dropped: 0, warnings: [] });
  });

  test('a prefetch is counted, and the zone around it keeps its time', async () => {
    const program = withGraphs(async ({ cuda, product }) => {
      const tracer = product.createGpuTracer();
      const [address, toFirstGpu] = [cuda.create('cuMemAllocManaged', 1 << 20, 1), 1];
      tracer.zone('both', () => {
        cuda.call('cuMemPrefetchAsync_v2', address, 1 << 20, toFirstGpu, 0, 0);
        cuda.spin(1e6);
      });
      return { zones: [...(await tracer.flush())], ...tracer.stats() };
    });
    const { zones, ...stats } = await runProgram(program, { env: driver() });
    expect(countsOf(zones)).toEqual({ 'zone both': 1, 'submit submit': 1, 'dispatch spin': 1 });
    expect(stats).toMatchObject({
      dropped: 1,
      warnings: [expect.stringMatching(/a prefetch of managed memory/)],
    });
  });
}

/** Loads a kernel called `same` that adds each of `numbers`, and launches it that many times. */
const sameName = withGraphs(({ cuda, require, build, kernels }, { numbers, inGraph }) => {
  const address = cuda.allocate(4);
  const all = numbers.map((number) => {
    const ptx = `${require('./cuda/graphs').HEADER}
      .visible .entry same(.param .u64 address) {
        .reg .u64 %at;
        ld.param.u64 %at, [address];
        red.global.add.u32 [%at], ${number};
        ret;
      }`;
    const same = cuda.launcher('same', cuda.load(ptx));
    return (options) => Array.from({ length: number }, () => same(address, options));
  });
  for (const launch of all) {
    if (inGraph) build(kernels(launch))();
    launch();
  }
});

/** Resolves to the runs of each row of `--by kernel`. */
async function runsOfSameName(env, numbers, inGraph) {
  const run = await traceProgram(sameName, { env, args: { numbers, inGraph } });
  const { zones: rows } = await run.report('--by=kernel');
  return rows
    .filter(({ name }) => name.startsWith('same'))
    .map(({ count }) => count)
    .sort((a, b) => a - b);
}

/** `driver()` returns the environment that selects CUDA's driver, with a CUPTI of version 13. */
function recordsSuite(driver) {
  describe('conditional nodes', () => conditionalSuite(driver));
  describe('work without records', () => unrecordedSuite(driver));
  test('two compilations with one name and equal registers are two kernels, and one that is loaded twice is one', async () => {
    expect(await runsOfSameName(driver(), [2, 5, 2], true)).toEqual([8, 10]);
  });
}

module.exports = { conditionalSuite, recordsSuite, runsOfSameName, verdictOf, withGraphs };
