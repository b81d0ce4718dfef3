// What real programs do with command buffers and render passes, seen through the layer.
const { runProgram } = require('../../../support/program');
const { durations, tree } = require('../../../support/truth');

describe.each([true, false])('host query reset %s', (hostQueryReset) => {
  const run = (program, args) => runProgram(program, { args, driver: { hostQueryReset } });

  test('each level of detail adds to the one before, with true times', async () => {
    const trees = await run(async ({ open }) => {
      const all = {};
      for (const detail of ['zones', 'submit', 'barrier', 'dispatch', 'draw']) {
        const { gpu, finish } = open({ detail });
        gpu.run((commands) => {
          commands.dispatch(1, 1, 'blur').dispatch(2, 1, 'sharpen').barrier().fill(4).barrier();
          commands.renderPass({ body: () => commands.draw(8).draw(16) });
        });
        all[detail] = (await finish()).zones;
      }
      return all;
    });
    const dispatches = ['barrier 3', ['dispatch blur 1'], ['dispatch sharpen 2']];
    const copy = ['barrier 4', ['copy 4']];
    expect(tree(trees.zones)).toEqual([]);
    expect(tree(trees.submit)).toEqual([['submit 31']]);
    expect(tree(trees.barrier)).toEqual([['submit 31', ['barrier 3'], ['barrier 4'], ['barrier 24']]]);
    expect(tree(trees.dispatch)).toEqual([
      ['submit 31', dispatches, copy, ['barrier 24', ['renderPass 24']]],
    ]);
    expect(tree(trees.draw)).toEqual([
      [
        'submit 31',
        dispatches,
        copy,
        ['barrier 24', ['renderPass 24', ['draw triangle 8'], ['draw triangle 16']]],
      ],
    ]);
  });

  test('neighbouring dispatches share their timestamps', async () => {
    const { zones, timestamps } = await run(async ({ open, sim }) => {
      const { gpu, finish } = open({ detail: 'dispatch' });
      gpu.run((commands) => {
        for (let ns = 1; ns <= 100; ns++) commands.dispatch(ns);
      });
      return finish({ timestamps: sim.count('timestamps') });
    });
    expect(durations(zones, 'dispatch')).toEqual(Array.from({ length: 100 }, (_, i) => ['kernel', i + 1]));
    expect(timestamps).toBeLessThan(110);
  });

  test('a simultaneous-use buffer that two queues could run gives no wrong time, and its submissions are timed', async () => {
    const { zones, stats } = await run(async ({ open, sim }) => {
      const { gpu, queue, finish } = open({ detail: 'submit' });
      const buffer = gpu.record((commands) => commands.timed('work', 1e6), { simultaneous: true });
      sim.set({ hold: true });
      for (const workScale of [1, 2, 3]) {
        sim.set({ workScale });
        queue.submit([buffer]);
      }
      sim.set({ workScale: 2 });
      queue.submit([buffer, buffer]);
      sim.set({ hold: false });
      return finish();
    });
    expect(tree(zones)).toEqual([1e6, 2e6, 3e6, 4e6].map((ns) => [`submit ${ns}`]));
    expect(stats).toMatchObject({ dropped: 5, warnings: [expect.stringContaining('simultaneous')] });
  });

  test('a secondary that runs twice is counted as dropped, and the zones around it are right', async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, finish } = open();
      const secondary = gpu.record((commands) => commands.timed('inner', 10), {
        secondary: true,
        simultaneous: true,
      });
      gpu.run((commands) =>
        commands.zone('outer', () => commands.execute(secondary, secondary)).timed('next', 5),
      );
      return finish();
    });
    expect(durations(zones)).toEqual([
      ['outer', 20],
      ['next', 5],
    ]);
    expect(stats.dropped).toBe(2);
  });

  test("a secondary's zones nest in each primary that runs it", async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, finish } = open();
      const secondary = gpu.record((commands) => commands.timed('inner', 10), { secondary: true });
      for (const name of ['first', 'second'])
        gpu.run((commands) => commands.zone(name, () => commands.dispatch(1).execute(secondary)));
      return finish();
    });
    expect(zones.map(({ name, durationNs, depth, parentId }) => [name, durationNs, depth, parentId])).toEqual(
      [
        ['inner', 10, 1, zones[1].id],
        ['first', 11, 0, null],
        ['inner', 10, 1, zones[3].id],
        ['second', 11, 0, null],
      ],
    );
    expect(stats.dropped).toBe(0);
  });

  test('passes made of secondaries are timed, with multiview too', async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, finish } = open({ detail: 'draw' });
      const secondary = (ns, inPass) =>
        gpu.record((commands) => commands.draw(ns), { secondary: true, inPass });
      gpu.run((commands) => {
        commands.renderPass(
          { viewMask: 0b11, body: () => commands.draw(1) },
          {
            viewMask: 0b111,
            secondaries: true,
            body: () => commands.execute(secondary(2, { viewMasks: [3, 7, 1], subpass: 1 })),
          },
          { viewMask: 0b1, body: () => commands.draw(4) },
        );
        commands.rendering(
          () => commands.execute(secondary(8, { viewMask: 3 }), secondary(16, { viewMask: 3 })),
          { viewMask: 3, secondaries: true },
        );
      });
      return finish();
    });
    expect(durations(zones, 'draw').map(([, ns]) => ns)).toEqual([1, 2, 4, 8, 16]);
    expect(durations(zones, 'renderPass').map(([, ns]) => ns)).toEqual([7, 24]);
    expect(stats.dropped).toBe(0);
  });

  test('a zone in a subpass of secondaries is dropped, not recorded', async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, finish } = open();
      const secondary = gpu.record((commands) => commands.draw(10), {
        secondary: true,
        inPass: { viewMasks: [0] },
      });
      const body = (commands) => commands.zone('inside', () => commands.execute(secondary));
      gpu.run((commands) => commands.zone('outside', () => commands.renderPass({ secondaries: true, body })));
      return finish();
    });
    expect(durations(zones)).toEqual([['outside', 10]]);
    expect(stats.dropped).toBe(1);
  });

  test.each(['one buffer', 'three buffers'])('a pass that is suspended in %s is one zone', async (layout) => {
    const { zones } = await run(({ open }, layout) => {
      const { gpu, queue, finish } = open({ detail: 'draw' });
      const parts = [
        (commands) => commands.dispatch(1).rendering(() => commands.draw(10), { suspend: true }),
        (commands) => commands.rendering(() => commands.draw(20), { resume: true, suspend: true }),
        (commands) => commands.rendering(() => commands.draw(40), { resume: true }).dispatch(2),
      ];
      const whole = (commands) => parts.forEach((part) => part(commands));
      queue.submit((layout === 'one buffer' ? [whole] : parts).map((body) => gpu.record(body)));
      return finish();
    }, layout);
    const times = (kind) => durations(zones, kind).map(([, ns]) => ns);
    expect([times('renderPass'), times('draw'), times('dispatch'), times('submit')]).toEqual([
      [70],
      [10, 20, 40],
      [1, 2],
      [73],
    ]);
  });

  test('zones and labels around the parts of a suspended pass break no rule, and give no wrong time', async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, queue, finish } = open({ detail: 'dispatch' });
      const part = (ns, flags) =>
        gpu.record((commands) =>
          commands
            .beginLabel(`${ns}`)
            .zone(`${ns}`, () => commands.rendering(() => commands.draw(ns), flags))
            .endLabel(),
        );
      queue.submit([
        part(10, { suspend: true }),
        part(20, { resume: true, suspend: true }),
        part(40, { resume: true }),
      ]);
      return finish();
    });
    const named = zones.filter(({ kind }) => kind === 'zone' || kind === 'label');
    expect(named.filter((zone) => zone.durationNs !== Number(zone.name))).toEqual([]);
    expect(named.length + stats.dropped).toBeGreaterThanOrEqual(6);
    expect(durations(zones, 'submit')).toMatchObject([[expect.any(String), 70]]);
  });

  test.each([false, true])('protected work is left alone (vkQueueSubmit2 %s)', async (submit2) => {
    const { zones, ran, stats } = await run(async ({ open, sim }, submit2) => {
      const { gpu, queue, finish } = open({ detail: 'dispatch' });
      const buffer = gpu.record((commands) => commands.timed('secret', 10), { pool: gpu.commandPool(0, 4) });
      queue
        .submit([buffer], submit2 ? { submit2, flags: 1 } : { chain: [['ProtectedSubmit', { enabled: 1 }]] })
        .wait();
      return finish({ ran: sim.takeRuns().length });
    }, submit2);
    expect({ zones, ran }).toEqual({ zones: [], ran: 1 });
    expect(stats.warnings).toEqual([expect.stringContaining('protected')]);
  });
});
