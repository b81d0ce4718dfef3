const { WAYS, runProgram } = require('../support/program');

describe.each(WAYS)('through %s', (way) => {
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
