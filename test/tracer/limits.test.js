// Past a limit, whole zones are dropped and counted, and tracing goes on.
const { WAYS, runProgram } = require('../support/program');
const { durations } = require('../support/truth');

describe.each(WAYS)('through %s', (way) => {
  test.each([
    ['one buffer', 1, 250],
    ['many submits', 25, 10],
  ])('more zones in flight than maxPendingZones, in %s', async (_, submits, each) => {
    const { first, dropped, zones, stats } = await runProgram(
      async ({ open, sim }, { submits, each }) => {
        const { gpu, tracer, queue, finish } = open({ maxPendingZones: 100 });
        sim.set({ hold: true });
        for (let ns = 1, submit = 0; submit < submits; submit++) {
          queue.submit([
            gpu.record((commands) => {
              for (let i = 0; i < each; i++, ns++) commands.timed(`${ns}`, ns);
            }),
          ]);
        }
        sim.set({ hold: false });
        const batch = await tracer.flush();
        gpu.run((commands) => commands.timed('recovered', 9));
        return finish({ first: [...batch], dropped: batch.dropped });
      },
      { way, args: { submits, each } },
    );
    expect(first).toHaveLength(100);
    expect(first.filter((zone) => zone.durationNs !== Number(zone.name))).toEqual([]);
    expect([dropped, stats.dropped]).toEqual([150, 150]);
    expect(stats.warnings).toEqual([expect.stringContaining('maxPendingZones')]);
    expect(durations(zones)).toEqual([['recovered', 9]]);
  });

  test('past maxRetainedZones the oldest go, and subscribers still get all', async () => {
    const { kept, evicted, heard } = await runProgram(
      async ({ open }) => {
        const { gpu, tracer, finish } = open({ maxRetainedZones: 10 });
        let heard = 0;
        tracer.subscribe((batch) => (heard += batch.length));
        for (let ns = 1; ns <= 50; ns++) gpu.run((commands) => commands.timed('work', ns));
        const batch = await tracer.flush();
        await finish();
        return { kept: [...batch].map((zone) => zone.durationNs), evicted: batch.evicted, heard };
      },
      { way },
    );
    expect({ kept, evicted, heard }).toEqual({
      kept: [41, 42, 43, 44, 45, 46, 47, 48, 49, 50],
      evicted: 40,
      heard: 50,
    });
  });

  test('batches that are held stay as they were, however many later zones are evicted', async () => {
    const { collected, heard, last } = await runProgram(
      async ({ open }) => {
        const { gpu, tracer, finish } = open({ maxRetainedZones: 1000 });
        const run = (name, zones) => {
          gpu.run(({ handle }) => {
            for (let i = 0; i < zones; i++) tracer.endZone(tracer.beginZone(name, { commandBuffer: handle }));
          });
          tracer.stats();
        };
        run('collected', 10);
        const collected = await tracer.flush();
        run('evicted', 20_000);
        await tracer.flush();
        const heard = [];
        const unsubscribe = tracer.subscribe((batch) => heard.push(batch));
        run('heard', 20_000);
        await tracer.flush();
        unsubscribe();
        for (let i = 0; i < 8; i++) run('last', 10_000);
        const { zones } = await finish();
        const names = (list) => list.map((zone) => zone.name);
        return {
          collected: names([...collected]),
          heard: names(heard.flatMap((batch) => [...batch])),
          last: names(zones),
        };
      },
      { way },
    );
    expect(collected).toEqual(Array(10).fill('collected'));
    expect([heard.length, new Set(heard)]).toEqual([20_000, new Set(['heard'])]);
    expect(last).toEqual(Array(1000).fill('last'));
  });
});
