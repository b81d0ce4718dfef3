// measure() and gpuTimed() on the simulated driver, whose times are exact.
const { WAYS, runProgram } = require('../support/program');

describe.each(WAYS)('through %s', (way) => {
  test('the samples are the true GPU time, with no part of the host in them', async () => {
    const { measurement, table } = await runProgram(
      async ({ open, require, sleep, sim }) => {
        const { formatMeasurements, measure } = require('gpu-tracer/bench');
        const { gpu, tracer, queue } = open();
        gpu.run((commands) => commands.timed('earlier', 1));
        const buffers = [gpu.allocate(), gpu.allocate()];
        let calls = 0;
        const iteration = async () => {
          // The first call compiles its shaders.
          sim.set({ workScale: calls++ === 0 ? 100 : 1 });
          queue.submit([buffers[0].record((commands) => commands.timed('blur', 30_000))]);
          await sleep(3);
          queue.submit([buffers[1].record((commands) => commands.timed('blur', 10_000))]);
        };
        const measurement = await measure(tracer, 'work', iteration, {
          maxTimeMs: 100,
          bytes: 8e6,
          flops: 2e6,
        });
        return { measurement, table: formatMeasurements(measurement) };
      },
      { way },
    );
    expect(new Set(measurement.samplesNs)).toEqual(new Set([40_000]));
    expect(measurement.samplesNs.length).toBeGreaterThanOrEqual(10);
    expect(measurement).toMatchObject({
      version: 1,
      device: 'Simulated GPU',
      medianNs: 40_000,
      spread: 0,
      gbPerSecond: 200,
      gflops: 50,
      warnings: [],
    });
    // The host's pause between the two submits was in every iteration, and in no sample.
    expect(measurement.hostNs).toBeGreaterThan(1e6);
    const { zoneIterations: count } = measurement;
    expect(measurement.zones).toContainEqual(
      expect.objectContaining({ name: 'blur', count: 2 * count, totalNs: 40_000 * count }),
    );
    expect(JSON.parse(JSON.stringify(measurement))).toEqual(measurement);
    expect(table).toMatch(/^work +40.0 µs +0.0% .* 200 +50.0\n {2}(kernel|blur) ×2 +40.0 µs\nSimulated GPU/m);
  });

  test('another caller of collect() takes no zone from a measurement', async () => {
    const { samplesNs, taken, calls, delivered } = await runProgram(
      async ({ open, require }) => {
        const { gpu, tracer } = open();
        gpu.run((commands) => commands.timed('earlier', 1));
        const taken = [];
        let [calls, delivered] = [0, 0];
        const iteration = () => {
          calls++;
          const before = tracer.stats().delivered;
          // This waits for the GPU, so the zone is there to be taken.
          gpu.run((commands) => commands.timed('measured', 30_000));
          for (const { name } of tracer.collect()) taken.push(name);
          if (tracer.stats().delivered > before) delivered++;
        };
        const { samplesNs } = await require('gpu-tracer/bench').measure(tracer, 'work', iteration, {
          maxTimeMs: 0,
        });
        return { samplesNs, taken, calls, delivered };
      },
      { way },
    );
    expect(delivered).toBe(calls);
    expect(taken).toEqual(['earlier']);
    expect(samplesNs).toEqual(Array(10).fill(30_000));
  });

  test('collect() afterwards has the zones from before and after, and none of the measurement', async () => {
    const names = await runProgram(
      async ({ open, require }) => {
        const { gpu, tracer } = open();
        const work = (name) => gpu.run((commands) => commands.timed(name, 1000));
        work('before');
        await require('gpu-tracer/bench').measure(tracer, 'work', () => work('measured'), { maxTimeMs: 50 });
        work('after');
        return [...(await tracer.flush())].map(({ name }) => name);
      },
      { way },
    );
    expect(names).toEqual(['before', 'after']);
  });

  test('queues that overlap are counted once', async () => {
    const { samplesNs } = await runProgram(
      ({ open, require, sim, now }) => {
        const { gpu, tracer } = open();
        const iteration = () => {
          sim.set({ hold: true });
          for (const index of [0, 1])
            gpu.queue(0, index).submit([gpu.record((commands) => commands.timed('work', 1e6 * (index + 1)))]);
          sim.set({ hold: false, startAtNs: now() + 1_000_000n });
        };
        return require('gpu-tracer/bench').measure(tracer, 'both', iteration, { maxTimeMs: 0 });
      },
      { way },
    );
    expect(samplesNs).toHaveLength(10);
    expect(Math.abs(Math.min(...samplesNs) - 2e6)).toBeLessThan(1000);
  });

  test('an iteration that throws rejects with its error, and leaves the tracer as it was', async () => {
    const { message, zones, again } = await runProgram(
      async ({ open, require, failure }) => {
        const { measure } = require('gpu-tracer/bench');
        const { gpu, tracer, finish } = open();
        const work = () => gpu.run((commands) => commands.timed('work', 20_000));
        let calls = 0;
        const message = await failure(() =>
          measure(tracer, 'fails', () => {
            if (++calls === 3) throw new Error('out of luck');
            work();
          }),
        );
        const again = await Promise.all([1, 2].map(() => measure(tracer, 'works', work, { maxTimeMs: 10 })));
        work();
        return finish({ message, again: again.map(({ samplesNs }) => [...new Set(samplesNs)]) });
      },
      { way },
    );
    expect({ message, again }).toEqual({ message: 'out of luck', again: [[20_000], [20_000]] });
    expect(zones).toMatchObject([{ name: 'work' }]);
  });

  test('tinybench reports GPU time through gpuTimed, and fails a task with no work', async () => {
    const [work, idle] = await runProgram(
      async ({ open, require }) => {
        const { gpuTimed } = require('gpu-tracer/bench');
        const { Bench } = await require('../bench/import')('tinybench');
        const { gpu, tracer } = open();
        const bench = new Bench({ time: 0, iterations: 20, warmupTime: 0 })
          .add(
            'work',
            gpuTimed(tracer, () => gpu.run((commands) => commands.timed('work', 250_000))),
          )
          .add(
            'idle',
            gpuTimed(tracer, () => {}),
            { async: true },
          );
        return (await bench.run()).map(({ result }) => ({
          ms: result.latency?.p50,
          code: result.error?.code,
        }));
      },
      { way },
    );
    expect([work.ms, idle.code]).toEqual([0.25, 'ERR_NO_GPU_WORK']);
  });
});

test.each([
  ['no GPU work', /no GPU work/],
  ['short work', /too short for the timer/],
  ['drift', /drifted up/],
  ['drops', /dropped zones/],
  ['a buffer recorded earlier', /Record command buffers inside the iteration/],
])('measure warns of %s', async (fault, pattern) => {
  const { warnings } = await runProgram(
    ({ open, require, sim }, fault) => {
      const { gpu, tracer, queue } = open({ detail: 'dispatch', maxPendingZones: 20 });
      const earlier = gpu.record((commands) => commands.dispatch(50_000));
      let calls = 0;
      const iterations = {
        'no GPU work': () => {},
        'short work': () => gpu.run((commands) => commands.dispatch(2000)),
        drift: () => gpu.run((commands) => commands.dispatch(50_000 + 200 * calls++)),
        drops: () =>
          gpu.run((commands) => {
            for (let i = calls++ % 2 ? 30 : 1; i > 0; i--) commands.timed('work', 50_000);
          }),
        'a buffer recorded earlier': () => queue.submit([earlier]),
      };
      sim.set({ keepRuns: false });
      return require('gpu-tracer/bench').measure(tracer, fault, iterations[fault], {
        maxTimeMs: 0,
        minSamples: 90,
      });
    },
    { args: fault },
  );
  expect(warnings).toContainEqual(expect.stringMatching(pattern));
});

test('gpuTimed rejects an iteration that lost zones, and both refuse a disabled tracer', async () => {
  const codes = await runProgram(async ({ open, require, failure, product }) => {
    const { gpuTimed, measure } = require('gpu-tracer/bench');
    const { gpu, tracer } = open({ maxPendingZones: 2 });
    const disabled = product.createGpuTracer({ enabled: false });
    return [
      await failure(
        gpuTimed(tracer, () => gpu.run((commands) => commands.timed('a', 1).timed('b', 1).timed('c', 1))),
      ),
      await failure(() => measure(disabled, 'a', () => {})),
      await failure(() => measure({}, 'a', () => {})),
      await failure(() => measure(tracer, 'a', () => {}, { flop: 1 })),
    ];
  });
  expect(codes).toEqual(['ERR_ZONES_LOST', 'ERR_DISABLED', 'ERR_INVALID_ARGUMENT', 'ERR_INVALID_OPTION']);
});

test('measureInterleaved finds 3% under a drift of 30%', async () => {
  const result = await runProgram(({ open, require }) => {
    const { gpu, tracer } = open();
    let calls = 0;
    const work = (ns) => () =>
      gpu.run((commands) => commands.dispatch(Math.round(ns * (1 + calls++ / 1300))));
    const options = { maxTimeMs: 0, minSamples: 200 };
    return require('gpu-tracer/bench').measureInterleaved(
      tracer,
      'work',
      work(100_000),
      work(103_000),
      options,
    );
  });
  expect(result.verdict).toBe('slower');
  expect(result.ratio).toBeCloseTo(1.03, 3);
});
