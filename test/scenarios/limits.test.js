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

  test('a million different names are grouped past a limit, in bounded memory', async () => {
    const { names, delivered, growth, stats } = await runProgram(
      async ({ open, memory }) => {
        const { gpu, tracer, finish } = open();
        const names = new Set();
        let [delivered, before] = [0, 0];
        for (let round = 0; round < 200; round++) {
          gpu.run(({ handle }) => {
            for (let i = 0; i < 5000; i++)
              tracer.endZone(tracer.beginZone(`request ${round}.${i}`, { commandBuffer: handle }));
          });
          const batch = await tracer.flush();
          for (const zone of batch) names.add(zone.name);
          delivered += batch.length;
          if (round === 50) before = await memory();
        }
        return finish({ names: names.size, delivered, growth: (await memory()) - before });
      },
      { way, driver: { keepRuns: false } },
    );
    expect(delivered).toBe(1e6);
    expect(names).toBeGreaterThan(1000);
    expect(names).toBeLessThanOrEqual(65_536);
    expect(growth).toBeLessThan(20e6);
    expect(stats.warnings).toEqual([expect.stringMatching(/names/)]);
  });
});
