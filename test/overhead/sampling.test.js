const { runProgram } = require('../support/program');
const { COSTLY, TIMESTAMP_NS, rowOf } = require('./support');

const ROUNDS = 1500;

describe('a periodic program under a limit of 5%', () => {
  let result;
  beforeAll(async () => {
    result = await runProgram(
      async ({ open, sim }, rounds) => {
        const { gpu, tracer, finish } = open({ detail: 'dispatch', overhead: 5 });
        const timestampsBefore = sim.count('timestamps');
        let workNs = 0;
        for (let round = 0; round < rounds; round++) {
          sim.set({ workScale: 1 + (round % 2) });
          workNs += (1 + (round % 2)) * (40 * 5000 + (round === 700 ? 9000 : 0));
          gpu.run((commands) =>
            commands.zone('own', () => {
              commands.beginLabel('layer');
              for (let i = 0; i < 40; i++) commands.dispatch(5000, 1, 'phased').barrier();
              commands.endLabel();
              if (round === 700) commands.dispatch(9000, 1, 'rare');
            }),
          );
        }
        const batch = await tracer.flush();
        return finish({
          workNs,
          timestamps: sim.count('timestamps') - timestampsBefore,
          rows: batch.summary(),
          byZone: batch.summary({ by: 'zone' }),
          timed: [...batch].filter(({ name }) => name === 'phased').length,
          lost: batch.dropped + batch.evicted,
        });
      },
      { driver: { ...COSTLY, keepRuns: false }, args: ROUNDS },
    );
  }, 60_000);

  test('counts exactly, and times every submission and every zone of its own', () => {
    const { rows, byZone, timed, lost, stats } = result;
    expect(rowOf(rows, 'phased')).toMatchObject({ count: 40 * ROUNDS, timed });
    expect(rowOf(rows, 'layer').count).toBe(ROUNDS);
    expect(rowOf(byZone, 'layer').count).toBe(40 * ROUNDS);
    for (const name of ['submit', 'own']) {
      expect(rowOf(rows, name).count).toBe(ROUNDS);
      expect(rowOf(rows, name)).not.toHaveProperty('timed');
    }
    expect({ lost, warnings: stats.warnings }).toEqual({ lost: 0, warnings: [] });
  });

  test('keeps the timestamps within the limit, and still times some buffers', () => {
    // The limit is a share of the time in which the program is active, which is longer on a busy machine.
    const activeNs = Math.max(result.workNs, result.stats.cost.spanNs);
    expect((result.timestamps * TIMESTAMP_NS) / activeNs).toBeLessThan(0.05);
    expect(result.timed).toBeGreaterThan(15 * 40);
  });

  test('times a kernel that runs once', () => {
    expect(rowOf(result.rows, 'rare')).toMatchObject({ count: 1, netNs: 9000 });
  });
});

test('the total of a periodic program is estimated without falling in step with the period', async () => {
  const { rows } = await runProgram(
    async ({ open, require, sim }, rounds) => {
      const { atTime } = require('./simulated/driver');
      const { gpu, tracer, queue, finish } = open({ detail: 'dispatch', overhead: 5 });
      // Each run takes the same sample: a buffer's seed is the time of its allocation, and until a submission has
      // finished the chance stays at 1 in 32, a multiple of the period.
      const buffers = Array.from({ length: rounds }, (_, round) =>
        atTime(1 + round, () => gpu.allocate()).record((commands) => {
          for (let i = 0; i < 40; i++) commands.dispatch(5000, 1, 'phased').barrier();
        }),
      );
      buffers.forEach((buffer, round) => {
        // The arguments of the two phases are the same, so only a fair sample finds the mean.
        sim.set({ workScale: 1 + (round % 2) });
        queue.submit([buffer]).wait();
      });
      return finish({ rows: (await tracer.flush()).summary() });
    },
    { driver: { ...COSTLY, keepRuns: false }, simulatedClock: true, args: ROUNDS },
  );
  const { netNs, totalNs, intervalNs } = rowOf(rows, 'phased');
  const marginNs = intervalNs[1] - totalNs;
  // One phase alone would be off by a third.
  expect(Math.abs(netNs - 40 * ROUNDS * 7500)).toBeLessThan(2 * marginNs);
  expect(marginNs / totalNs).toBeLessThan(0.15);
});

test('the number of timed buffers does not depend on luck, and their places do', async () => {
  const chosenPlaces = () =>
    runProgram(
      async ({ open }) => {
        const { gpu, tracer, queue, finish } = open({ detail: 'dispatch', overhead: 2 });
        // Until a submission has finished, the chance stays at 1 in 32.
        const buffers = Array.from({ length: 640 }, (_, place) =>
          gpu.record((commands) => commands.beginLabel(`${place}`).dispatch(1000).endLabel()),
        );
        queue.submit(buffers).wait();
        const labels = [...(await tracer.flush())].filter(({ kind }) => kind === 'label');
        return finish({ places: labels.map(({ name }) => Number(name)) });
      },
      { driver: COSTLY },
    ).then(({ places }) => places);
  const [first, second] = await Promise.all([chosenPlaces(), chosenPlaces()]);
  for (const places of [first, second])
    expect(places.map((place) => Math.floor(place / 32))).toEqual([...Array(20).keys()]);
  expect(first).not.toEqual(second);
});

test('long kernels are all timed, once the first have shown that it costs little', async () => {
  const { rows } = await runProgram(
    async ({ open }) => {
      const { gpu, tracer, finish } = open({ detail: 'dispatch', overhead: 10 });
      const work = (name) => gpu.run((commands) => commands.dispatch(20e6, 1, name));
      for (let i = 0; i < 10; i++) work('early');
      await tracer.flush();
      for (let i = 0; i < 20; i++) work('later');
      return finish({ rows: (await tracer.flush()).summary() });
    },
    { driver: COSTLY },
  );
  expect(rowOf(rows, 'later')).toMatchObject({ count: 20, netNs: 20 * 20e6 });
  expect(rowOf(rows, 'later')).not.toHaveProperty('timed');
});

test('render passes, draws and labels across buffers are counted exactly, and lose no time', async () => {
  const { rows, lost } = await runProgram(
    async ({ open }) => {
      const { gpu, tracer, finish } = open({ detail: 'draw', overhead: 20 });
      for (let i = 0; i < 300; i++) {
        gpu.run((commands) => commands.beginLabel('frame').fill(20_000));
        gpu.run((commands) => commands.rendering(() => commands.draw(9000).draw(9000)).endLabel());
      }
      const batch = await tracer.flush();
      return finish({ rows: batch.summary(), lost: batch.dropped });
    },
    { driver: COSTLY },
  );
  const counts = Object.fromEntries(rows.map(({ kind, count }) => [kind, count]));
  expect(counts).toMatchObject({ label: 300, copy: 300, renderPass: 300, draw: 600, submit: 600 });
  expect(lost).toBe(0);
});

test('a buffer that is recorded once and reused is counted, and gets a warning', async () => {
  const { rows, stats } = await runProgram(
    async ({ open }) => {
      const { gpu, tracer, queue, finish } = open({ detail: 'dispatch', overhead: 2 });
      const recorded = gpu.record((commands) => {
        for (let i = 0; i < 10; i++) commands.dispatch(5000, 1, 'replayed').barrier();
      });
      for (let i = 0; i < 50; i++) queue.submit([recorded]).wait();
      return finish({ rows: (await tracer.flush()).summary() });
    },
    { driver: COSTLY },
  );
  expect(rowOf(rows, 'replayed')).toMatchObject({ count: 500, netNs: 500 * 5000 });
  expect(stats.warnings).toEqual([expect.stringContaining('stays timed or untimed')]);
});

test('a second tracer without a limit gets everything timed, and both are told', async () => {
  const { zones, stats } = await runProgram(
    async ({ open, product }) => {
      const other = product.createGpuTracer();
      const { gpu, finish } = open({ detail: 'dispatch', overhead: 2 });
      for (let i = 0; i < 50; i++) gpu.run((commands) => commands.dispatch(1000));
      await other.close();
      return finish();
    },
    { driver: COSTLY },
  );
  expect(zones.filter(({ kind }) => kind === 'dispatch')).toHaveLength(50);
  expect(stats.warnings).toEqual([expect.stringContaining('The limit on overhead does not hold')]);
});

test("OpenTelemetry's kernel times include the untimed kernels, and say that they are estimates", async () => {
  const { spans, metrics } = await runProgram(
    async ({ open, require }) => {
      const sdk = require('../otel/sdk').startSdk();
      const { gpu, tracer, finish } = open({ detail: 'dispatch', overhead: 2 });
      sdk.instrument(tracer);
      tracer.zone('request', () => {
        for (let i = 0; i < 200; i++) gpu.run((commands) => commands.dispatch(5000, 1, 'step'));
      });
      await finish();
      return sdk.exported();
    },
    { driver: COSTLY },
  );
  const [{ attributes, value }] = metrics['gpu.kernel.time'];
  expect(attributes['gpu.kernel.estimated']).toBe(true);
  expect(value * 1e9).toBeCloseTo(200 * (5000 + TIMESTAMP_NS), 0);
  expect(spans[0].attributes).toMatchObject({ 'gpu.kernel.estimated': true, 'gpu.kernels.count': [200] });
});

test.each([
  [{ overhead: 0 }, /from 0.01 to 100/],
  [{ overhead: '2' }, /from 0.01 to 100/],
  [{ overhead: NaN }, /from 0.01 to 100/],
  [{ overhead: 2, detail: 'submit' }, /needs the detail "dispatch" or "draw"/],
])('%j is refused', (options, message) => {
  expect(() => require('../..').createGpuTracer(options)).toThrow(message);
});
