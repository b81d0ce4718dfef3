// Zones that stay open, and windows that overlap.
const { WAYS, runProgram } = require('../support/program');
const { durations } = require('../support/truth');

describe.each(WAYS)('through %s', (way) => {
  test.each(['in a command buffer', 'as a window'])(
    'a zone %s that never ends is named in a warning',
    async (kind) => {
      const { zones, stats } = await runProgram(
        async ({ open }, kind) => {
          const { gpu, tracer, finish } = open();
          gpu.run((commands) => {
            tracer.beginZone('forgotten', kind === 'as a window' ? {} : { commandBuffer: commands.handle });
            commands.timed('inner', 10);
          });
          const { zones } = await finish();
          return { zones, stats: tracer.stats() };
        },
        { way, args: kind },
      );
      expect(durations(zones)).toEqual([['inner', 10]]);
      expect(stats.warnings).toEqual([expect.stringContaining('"forgotten"')]);
    },
  );

  test('two async zones that overlap are shared, and neither is the parent', async () => {
    const { zones } = await runProgram(
      async ({ open, sleep, atOnce }) => {
        const { gpu, tracer, queue, finish } = open();
        const request = (name, ns) =>
          tracer.zone(name, async () => {
            await sleep(1);
            atOnce(() => queue.submit([gpu.record((commands) => commands.dispatch(ns))])).wait();
            await sleep(1);
          });
        await Promise.all([request('a', 100), request('b', 200)]);
        await tracer.zone('outer', () => request('alone', 400));
        return finish();
      },
      { way },
    );
    const named = Object.fromEntries(zones.map((zone) => [zone.name, zone]));
    expect(named).toMatchObject({
      a: { parentId: null, depth: 0, shared: true },
      b: { parentId: null, depth: 0, shared: true },
      outer: { parentId: null, shared: false, busyNs: 400 },
      alone: { parentId: named.outer.id, depth: 1, shared: false, busyNs: 400 },
    });
  });

  test('a window gives one zone for each queue, without the time that the queue sat idle', async () => {
    const { zones } = await runProgram(
      async ({ open, sleep, atOnce }) => {
        const { gpu, tracer, finish } = open();
        const submit = (index, ns) =>
          atOnce(() => gpu.queue(0, index).submit([gpu.record((commands) => commands.dispatch(ns))])).wait();
        submit(0, 5000);
        await tracer.zone('window', async () => {
          submit(0, 100);
          submit(1, 1000);
          await sleep(20);
          submit(0, 200);
        });
        submit(0, 7000);
        return finish();
      },
      { way },
    );
    zones.sort((a, b) => a.busyNs - b.busyNs);
    expect(zones).toMatchObject([{ busyNs: 300 }, { busyNs: 1000, durationNs: 1000, id: zones[0].id }]);
    expect(zones[0].durationNs).toBeGreaterThan(10e6);
  });

  test('while zones stay open, subscribers and the trace file keep getting the others', async () => {
    const { progress, zones } = await runProgram(
      async ({ open, sleep, directory, readZones, atOnce }) => {
        const output = `${directory}/open.gputrace`;
        const { gpu, tracer, queue, finish } = open({ output });
        const run = (body) => atOnce(() => queue.submit([gpu.record(body)])).wait();
        let heard = 0;
        tracer.subscribe((batch) => (heard += batch.length));
        const window = tracer.beginZone('window');
        let long;
        run(({ handle }) => (long = tracer.beginZone('long', { commandBuffer: handle })));
        const progress = [];
        for (let round = 1; round <= 3; round++) {
          run((commands) => commands.timed('short', 10));
          while (heard < round || (await readZones(output)).zones.length < round) await sleep(10);
          progress.push(heard);
        }
        run(({ handle }) => tracer.endZone(long, handle));
        tracer.endZone(window);
        return finish({ progress });
      },
      { way },
    );
    expect(progress).toEqual([1, 2, 3]);
    expect(zones.slice(3)).toMatchObject([
      { name: 'long', busyNs: 30 },
      { name: 'window', busyNs: 30 },
    ]);
  });
});
