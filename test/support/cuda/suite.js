// A Node program that uses CUDA, on the real driver or on the stand-in.
const { launch, runProgram } = require('../program');
const { readRows } = require('../trace-rows');
const { countsOf, traceProgram } = require('./run');

/** A kernel that spins takes a little longer than it is told to, for its start and its last look at the clock. */
const SPIN_SLACK_NS = 5000;
const expectSpin = (ns, spinNs, kernels = 1) => {
  expect(ns).toBeGreaterThan(0.99 * spinNs);
  expect(ns).toBeLessThan(1.03 * spinNs + kernels * SPIN_SLACK_NS);
};

async function streamsAndGraph({ require }) {
  const cuda = require('./cuda/driver').openCuda();
  const [first, second] = [cuda.createStream(), cuda.createStream()];
  const numbers = cuda.allocate(4096);
  cuda.upload(numbers, new Uint32Array(1024).fill(7));
  cuda.synchronize();
  for (let i = 0; i < 10; i++) {
    cuda.add(numbers, { stream: first, grid: [4, 3, 2], block: [32, 2, 1], sharedBytes: 100 * i });
    cuda.spin(1e6, { stream: second });
  }
  const launchGraph = await cuda.capture(first, () => {
    cuda.fill(numbers + 2048n, 512, first);
    cuda.waitFor(second, first);
    cuda.spin(1e6, { stream: second });
    cuda.spin(1e6, { stream: first });
    cuda.add(numbers, { stream: first, block: [32, 2, 1] });
    cuda.waitFor(first, second);
  });
  for (let i = 0; i < 3; i++) launchGraph();
  cuda.synchronize();
  return [...cuda.download(numbers, new Uint32Array(1024))];
}

function runSuite(driver, isReal) {
  describe('streams and a graph', () => {
    let run;
    beforeAll(async () => {
      run = await traceProgram(streamsAndGraph, { env: driver() });
    });

    test('the results are unchanged, and the counts exact', async () => {
      expect(run.value[0]).toBe(7 + 10 * 24 * 64 + 3 * 64);
      expect(run.value).toEqual(await runProgram(streamsAndGraph, { env: driver() }));
      expect(run).toMatchObject({ status: 0, dropped: 0, warnings: [], complete: true });
      expect(countsOf(run.zones)).toEqual({
        'submit submit': 25,
        'dispatch add<int, 1>': 13,
        'dispatch spin': 16,
        'copy Memset': 3,
        'copy Memcpy HtoD (pageable)': 1,
        'copy Memcpy DtoH (pageable)': 1,
      });
    });

    test('each stream is a queue, and a graph is one submission in the stream that launched it', () => {
      const queuesOf = (zones) => [...new Set(zones.map(({ queue }) => queue))];
      const [ofAdd, ofSpin] = [queuesOf(run.named('add<int, 1>')), queuesOf(run.named('spin'))];
      expect(queuesOf(run.zones)).toEqual(Array(3).fill(expect.stringMatching(/^stream \d+$/)));
      expect([ofAdd.length, ofSpin.length]).toEqual([1, 2]);
      expect(run.named('spin').filter(({ queue }) => queue === ofAdd[0])).toHaveLength(6);
      const graph = run.zones.find(({ id }) => id === run.named('Memset')[0].parentId);
      expect(run.zones.filter(({ parentId }) => parentId === graph.id)).toHaveLength(4);
      // Its two branches ran side by side.
      expect(graph.durationNs).toBeLessThan(1.9e6);
    });

    test('kernels take the time that they spin for', () => {
      for (const { durationNs } of run.named('spin')) expectSpin(durationNs, 1e6);
    });

    test('a kernel has its whole name, its grid and block, its registers and its shared memory', async () => {
      const { statistics, ...kernel } = await run.kernel('add<int, 1>');
      expect(kernel).toMatchObject({ entryPoint: 'void demo::add<int, 1>(int*)', workgroupSize: [32, 2, 1] });
      expect(kernel.shapes.map(({ shape, count }) => `${count} of ${shape}`).sort()).toEqual([
        '10 of 4x3x2',
        '3 of 1x1x1',
      ]);
      const values = Object.fromEntries(statistics.map(({ name, value }) => [name, value]));
      expect(values).toMatchObject({ 'Static shared memory': 0, 'Dynamic shared memory': 900 });
      expect(values.Registers).toBeGreaterThan(0);
    });

    test('copies and fills have their bytes', async () => {
      const copies = (await readRows(run.trace)).ofKind('copy');
      expect(copies.map(({ bytes }) => bytes).sort()).toEqual([4096, 4096, 512, 512, 512]);
    });
  });

  test.each([
    ['gpu', 'long kernels', 30, 1e7],
    ['readback', 'a readback after each short kernel', isReal ? 20_000 : 3000, 1000],
  ])('the verdict is %s for %s', async (cause, _, count, ns) => {
    const program = ({ require }, { count, ns, readsBack, isReal }) => {
      // The stand-in runs on the host's clock, where any time for which the process is held up would count as idle.
      if (!isReal) require('./simulated/driver').stepTime(200);
      const cuda = require('./cuda/driver').openCuda();
      const number = cuda.allocate(4);
      for (let i = 0; i < count; i++) {
        cuda.spin(ns);
        if (readsBack) cuda.download(number);
      }
      cuda.synchronize();
    };
    const run = await traceProgram(program, {
      env: driver(),
      simulatedClock: !isReal,
      args: { count, ns, readsBack: cause === 'readback', isReal },
    });
    const { findings } = await run.report();
    expect(findings.find(({ type }) => type === 'verdict')).toMatchObject({ cause });
  });

  test('between launches, code that runs is told from sleep', async () => {
    const program = async ({ require, sleep }) => {
      const cuda = require('./cuda/driver').openCuda();
      const usedMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
      const step = () => [cuda.spin(1000), cuda.synchronize()];
      step();
      await sleep(300);
      step();
      for (const endMs = usedMs() + 300; usedMs() < endMs;);
      step();
    };
    const { findings } = await (await traceProgram(program, { env: driver() })).report();
    const { spanNs, timesNs } = findings.find(({ type }) => type === 'causes');
    // The process's other threads use some of that time.
    expect(timesNs.cpu + timesNs.tracer).toBeGreaterThan(100e6);
    expect(timesNs.waiting).toBeGreaterThan(250e6);
    expect(timesNs.cpu).toBeLessThan(spanNs - 250e6);
  });

  test('a killed process keeps what had finished, although a kernel after it still runs', async () => {
    const program = async ({ require, sleep }) => {
      const cuda = require('./cuda/driver').openCuda();
      const number = cuda.allocate(4);
      for (let i = 0; i < 20; i++) cuda.add(number);
      cuda.spin(3e9);
      await sleep(1000);
      process.kill(process.pid, 'SIGKILL');
    };
    const run = await traceProgram(program, { env: driver() });
    expect(countsOf(run.zones)).toEqual({ 'submit submit': 20, 'dispatch add<int, 1>': 20 });
  });

  test('a killed process that launched in a rush loses nothing that had finished', async () => {
    const program = async ({ require, sleep }) => {
      const cuda = require('./cuda/driver').openCuda();
      for (let i = 0; i < 1000; i++) cuda.spin(0);
      cuda.spin(3e9);
      await sleep(1000);
      process.kill(process.pid, 'SIGKILL');
    };
    expect((await traceProgram(program, { env: driver() })).named('spin').length).toBe(1000);
  });

  test('work that still runs at the exit is counted', async () => {
    const program = ({ require }) => {
      const cuda = require('./cuda/driver').openCuda();
      cuda.spin(1000);
      cuda.spin(2e9);
    };
    const run = await traceProgram(program, { env: driver() });
    expect(run).toMatchObject({ status: 0, dropped: 2, warnings: [expect.stringMatching(/never finished/)] });
    expect(run.named('spin')).toHaveLength(1);
  });
}

function tracerSuite(driver) {
  test.each(['before', 'after'])(
    'zones hold their launches, with a tracer made %s CUDA starts',
    async (when) => {
      const program = async ({ require, product }, when) => {
        const early = when === 'before' && product.createGpuTracer();
        const cuda = require('./cuda/driver').openCuda();
        const tracer = early || product.createGpuTracer();
        const streams = [cuda.createStream(), cuda.createStream()];
        cuda.spin(3e6, { stream: streams[0] });
        const zone = tracer.beginZone('both');
        for (const stream of streams) for (let i = 0; i < 2; i++) cuda.spin(2e7, { stream });
        tracer.endZone(zone);
        cuda.spin(5e6, { stream: streams[1] });
        return { zones: [...(await tracer.flush())], stats: tracer.stats() };
      };
      const { zones, stats } = await runProgram(program, { env: driver(), args: when });
      expect(countsOf(zones)).toEqual({ 'zone both': 2, 'submit submit': 6, 'dispatch spin': 6 });
      for (const { busyNs } of zones.filter(({ kind }) => kind === 'zone')) expectSpin(busyNs, 4e7, 2);
      expect(stats).toMatchObject({ dropped: 0, warnings: [] });
    },
  );

  test('flush() waits for a graph, times out, and leaves a capture intact', async () => {
    const program = async ({ require, product, failure }) => {
      const tracer = product.createGpuTracer();
      const cuda = require('./cuda/driver').openCuda();
      const [stream, other] = [cuda.createStream(), cuda.createStream()];
      cuda.spin(2e7, { stream: other });
      const counts = [];
      const launchGraph = await cuda.capture(stream, async () => {
        for (const ns of [1000, 1e9, 1000]) cuda.spin(ns, { stream });
        counts.push((await tracer.flush()).length);
      });
      launchGraph();
      const code = await failure(() => tracer.flush({ timeoutMs: 20 }));
      counts.push(tracer.flushSync().length);
      return { code, counts, dropped: tracer.stats().dropped };
    };
    expect(await runProgram(program, { env: driver() })).toEqual({
      code: 'ERR_TIMEOUT',
      counts: [2, 4],
      dropped: 0,
    });
  });

  test('flush() does not wait for a kernel that was launched after it', async () => {
    const program = async ({ require, product }) => {
      const tracer = product.createGpuTracer();
      const cuda = require('./cuda/driver').openCuda();
      const [stream, number] = [cuda.createStream(), cuda.allocate(4)];
      const launchGraph = await cuda.capture(stream, () => cuda.spin(1e8, { stream }));
      for (let i = 0; i < 100; i++) cuda.fill(number, 4, stream);
      launchGraph();
      const flushed = tracer.flush({ timeoutMs: 8000 });
      cuda.spin(1e10, { stream });
      process.stdout.write(`${(await flushed).length}`);
      process.kill(process.pid, 'SIGKILL');
    };
    expect(await launch(program, { env: driver() })).toMatchObject({ stdout: '202' });
  });

  test('a later tracer sees its own work alone, in a graph from before it too', async () => {
    const program = async ({ require, product, sleep }) => {
      const cuda = require('./cuda/driver').openCuda();
      const stream = cuda.createStream();
      const launchGraph = await cuda.capture(stream, () => cuda.spin(1000, { stream }));
      const results = [];
      for (const launches of [1, 2, 3]) {
        const tracer = product.createGpuTracer();
        for (let i = 0; i < launches; i++) launchGraph();
        cuda.spin(1000, { stream });
        const { length, dropped } = await tracer.close();
        results.push([length, dropped]);
        await sleep(50);
        launchGraph();
        cuda.synchronize();
      }
      return results;
    };
    expect(await runProgram(program, { env: driver() })).toEqual([
      [4, 0],
      [6, 0],
      [8, 0],
    ]);
  });

  test('measure() times a kernel', async () => {
    const program = async ({ require, product }) => {
      const tracer = product.createGpuTracer();
      const cuda = require('./cuda/driver').openCuda();
      const { measure } = require('../../dist/bench');
      return (await measure(tracer, 'spin', () => cuda.spin(5e5), { maxTimeMs: 500 })).medianNs;
    };
    expectSpin(await runProgram(program, { env: driver() }), 5e5);
  });

  test('a kernel that crashes fails the flush, and does not hang it', async () => {
    const program = async ({ require, product, failure }) => {
      const tracer = product.createGpuTracer();
      const cuda = require('./cuda/driver').openCuda();
      cuda.spin(5e7);
      cuda.crash(8);
      cuda.spin(1000);
      return { code: await failure(() => tracer.flush({ timeoutMs: 10_000 })), ...tracer.stats() };
    };
    const { code, delivered, dropped, warnings } = await runProgram(program, { env: driver() });
    expect(code).toBe('ERR_DEVICE_LOST');
    expect([delivered, dropped]).toEqual([2, 4]);
    expect(warnings).toContainEqual(expect.stringMatching(/A kernel crashed/));
  });
}

/** `driver()` returns the environment that selects CUDA's driver, which is the stand-in unless `isReal`. */
function cudaSuite(driver, { isReal = false } = {}) {
  describe('under run', () => runSuite(driver, isReal));
  describe('with a tracer', () => tracerSuite(driver));
}

module.exports = { cudaSuite, expectSpin };
