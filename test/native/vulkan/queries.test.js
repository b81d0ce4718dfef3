// Zones keep their true times however command buffers are recorded, reused and ordered.
const { WAYS, runProgram } = require('../../support/program');
const { durations, expectTrueTimes } = require('../../support/truth');

const RESETS = WAYS.flatMap((way) => [
  [way, true],
  [way, false],
]);

describe.each(RESETS)('through %s, host query reset %s', (way, hostQueryReset) => {
  const run = (program, args) => runProgram(program, { way, args, driver: { hostQueryReset } });

  test('a buffer that is never submitted holds up none of 200,000 later zones', async () => {
    const result = await run(async ({ open, sim }) => {
      sim.set({ keepRuns: false });
      const { gpu, tracer, finish } = open();
      gpu.record((commands) => commands.timed('abandoned', 5));
      const seen = { right: 0, wrong: 0 };
      const count = (zones) => {
        for (const zone of zones) seen[zone.name === 'work' && zone.durationNs === 7 ? 'right' : 'wrong']++;
      };
      for (let round = 0; round < 200; round++) {
        gpu.run((commands) => {
          for (let i = 0; i < 1000; i++) commands.timed('work', 7);
        });
        count(tracer.collect());
      }
      const queries = sim.count('liveQueries');
      const { zones, stats } = await finish();
      count(zones);
      return { seen, stats, queries };
    });
    expect(result.seen).toEqual({ right: 200_000, wrong: 0 });
    expect(result.stats).toMatchObject({ delivered: 200_000, pending: 0, dropped: 0, invalid: 0 });
    expect(result.stats.queues[0].reset).toBe(hostQueryReset ? 'host' : 'command');
    expect(result.queries).toBeLessThan(200_000);
  });

  test('queries that are reused before their reset has run give no stale time', async () => {
    const result = await run(async ({ open, sim, sleep }) => {
      const { gpu, tracer, queue, finish } = open();
      const buffer = gpu.record((commands) => commands.timed('old', 111));
      queue.submit([buffer]).wait();
      const first = [...(await tracer.flush())];
      sim.set({ hold: true, workScale: 2 });
      queue.submit([buffer, gpu.record((commands) => commands.timed('new', 333))]);
      await sleep(50);
      const early = tracer.collect().length;
      sim.set({ hold: false });
      queue.wait();
      const { zones, stats } = await finish();
      return { zones: [...first, ...zones], stats, early, runs: sim.takeRuns() };
    });
    expect(result.early).toBe(0);
    expect(durations(result.zones)).toEqual([
      ['old', 111],
      ['old', 222],
      ['new', 666],
    ]);
    expectTrueTimes(result);
  });

  test('one buffer submitted three times gives three zones', async () => {
    const result = await run(async ({ open, sim }) => {
      const { gpu, queue, finish } = open();
      const buffer = gpu.record((commands) => commands.timed('again', 1e6));
      for (const workScale of [1, 2, 3]) {
        sim.set({ workScale });
        queue.submit([buffer]).wait();
      }
      return finish({ runs: sim.takeRuns() });
    });
    expect(result.zones.map((zone) => zone.durationNs)).toEqual([1e6, 2e6, 3e6]);
    expect(new Set(result.zones.map((zone) => zone.id)).size).toBe(1);
    expectTrueTimes(result);
  });

  test('zones arrive in the order submitted, not the order recorded', async () => {
    const result = await run(async ({ open, sim }) => {
      const { gpu, queue, finish } = open();
      const a = gpu.record((commands) => commands.timed('A', 10));
      const b = gpu.record((commands) => commands.timed('B', 20));
      queue.submit([b]).submit([a]).wait();
      return finish({ runs: sim.takeRuns() });
    });
    expect(durations(result.zones)).toEqual([
      ['B', 20],
      ['A', 10],
    ]);
    expectTrueTimes(result);
  });

  test('a zone may end in the next buffer, or the next submit', async () => {
    const { zones } = await run(async ({ open, sleep, atOnce }) => {
      const { gpu, tracer, queue, finish } = open();
      const submit = (...buffers) => atOnce(() => queue.submit(buffers)).wait();
      for (const name of ['one submit', 'two submits']) {
        let zone;
        const first = gpu.record((commands) => {
          commands.dispatch(100);
          zone = tracer.beginZone(name, { commandBuffer: commands.handle });
          commands.dispatch(300);
        });
        const second = gpu.record((commands) => {
          tracer.endZone(zone, commands.dispatch(500).handle);
          commands.dispatch(100);
        });
        if (name === 'one submit') submit(first, second);
        else await sleep(20, submit(first)).then(() => submit(second));
      }
      return finish();
    });
    expect(zones).toMatchObject([
      { name: 'one submit', durationNs: 800, busyNs: 800 },
      { name: 'two submits', busyNs: 800 },
    ]);
    expect(zones[1].durationNs).toBeGreaterThan(10e6);
  });

  test('zones that overlap without nesting keep their own times', async () => {
    const { zones } = await run(({ open }) => {
      const { gpu, tracer, finish } = open();
      gpu.run((commands) => {
        const options = { commandBuffer: commands.handle };
        const a = tracer.beginZone('a', options);
        commands.dispatch(80);
        const b = tracer.beginZone('b', options);
        commands.dispatch(20);
        tracer.endZone(a);
        commands.dispatch(50);
        tracer.endZone(b);
      });
      return finish();
    });
    expect(durations(zones)).toEqual([
      ['a', 100],
      ['b', 70],
    ]);
    expect(zones[1].startNs - zones[0].startNs).toBe(80n);
    expect(zones.map((zone) => zone.parentId)).toEqual([null, null]);
  });

  test('a zone in a two-view pass is one zone, and leaves its neighbours alone', async () => {
    const result = await run(async ({ open, sim }) => {
      const { gpu, finish } = open();
      // Enough passes that some timestamp falls on the last query of a pool.
      gpu.run((commands) => {
        for (let i = 0; i < 500; i++) {
          commands.timed('before', 10);
          commands.renderPass({
            viewMask: 0b11,
            body: () => commands.zone('stereo', () => commands.draw(20), { viewCount: 2 }),
          });
          commands.rendering(() => commands.zone('three', () => commands.draw(30), { viewCount: 3 }), {
            viewMask: 0b1101,
          });
        }
      });
      return finish({ runs: sim.takeRuns() });
    });
    expect(durations(result.zones)).toEqual(
      Array(500)
        .fill([
          ['before', 10],
          ['stereo', 20],
          ['three', 30],
        ])
        .flat(),
    );
    expectTrueTimes(result);
  });

  test('reset and freed buffers and pools give their queries back, and lose no finished zone', async () => {
    const { zones, stats, queries } = await run(async ({ open, sim }) => {
      const { gpu, tracer, queue, finish } = open();
      const queries = [];
      const zones = [];
      for (let round = 0; round < 200; round++) {
        const pool = gpu.commandPool();
        const buffers = ['ran', 'never ran'].map((name) =>
          gpu.record(
            (commands) => {
              for (let i = 0; i < 20; i++) commands.timed(name, round + 1);
            },
            { pool },
          ),
        );
        queue.submit([buffers[0]]).wait();
        if (round % 4 === 0) buffers.forEach((buffer) => buffer.reset());
        if (round % 4 === 1) buffers.forEach((buffer) => buffer.free());
        if (round % 4 === 2) gpu.resetPool(pool);
        if (round % 4 === 3) gpu.destroyPool(pool);
        zones.push(...(await tracer.flush()));
        queries.push(sim.count('liveQueries'));
      }
      return finish({ zones, queries });
    });
    expect(durations(zones)).toEqual(Array.from({ length: 4000 }, (_, i) => ['ran', Math.floor(i / 20) + 1]));
    expect(stats).toMatchObject({ dropped: 0, pending: 0 });
    expect(queries.at(-1)).toBe(queries[10]);
  });

  test('work that waits on one queue holds up no other, nor does a wait before its signal', async () => {
    const { early, zones, stats, runs } = await run(async ({ open, sim, sleep }) => {
      const { gpu, tracer, finish } = open();
      const semaphore = gpu.timeline();
      gpu
        .queue(0, 0)
        .submit([gpu.record((commands) => commands.timed('waits', 100))], { waits: [[semaphore, 2]] });
      gpu
        .queue(0, 1)
        .submit([gpu.record((commands) => commands.timed('free', 200))], { signals: [[semaphore, 1]] });
      const early = [];
      while (early.length === 0) early.push(...(await sleep(5).then(() => tracer.collect())));
      gpu.signal(semaphore, 2);
      gpu.queue().wait();
      return finish({ early, runs: sim.takeRuns() });
    });
    expect(durations(early)).toEqual([['free', 200]]);
    expect(durations(zones)).toEqual([['waits', 100]]);
    expectTrueTimes({ zones: [...early, ...zones], runs, stats });
  });

  test("the program's own queries and fences are undisturbed", async () => {
    const { zones, own } = await run(async ({ open }) => {
      const { gpu, queue, finish } = open();
      const [pool, fence] = [gpu.timestampPool(2), gpu.create('Fence')];
      const buffer = gpu.record((commands) =>
        commands.resetQueries(pool, 2).timestamp(pool, 0).timed('inside', 4321).timestamp(pool, 1),
      );
      const own = [];
      for (let i = 0; i < 50; i++) {
        queue.submit([buffer], { fence }).submit([]);
        gpu.waitForFence(fence);
        const [begin, end] = gpu.readTimestamps(pool, 2);
        own.push(Number(end - begin));
      }
      return finish({ own });
    });
    expect(own).toEqual(Array(50).fill(4321));
    expect(durations(zones)).toEqual(Array(50).fill(['inside', 4321]));
  });
});
