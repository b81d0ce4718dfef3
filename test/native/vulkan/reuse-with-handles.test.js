// With `vulkan`, the tracer cannot see how a buffer was begun or what it executes, and learns both at submit.
const { runProgram } = require('../../support/program');
const { durations } = require('../../support/truth');

describe.each([true, false])('host query reset %s', (hostQueryReset) => {
  const run = (program) => runProgram(program, { way: 'handles', driver: { hostQueryReset } });

  test('a simultaneous-use buffer that is resubmitted while it runs gives no wrong time', async () => {
    const { zones, stats, ran } = await run(async ({ open, sim }) => {
      const { gpu, queue, finish } = open();
      const buffer = gpu.record((commands) => commands.timed('work', 1e6), { simultaneous: true });
      for (const workScale of [1, 2, 3]) {
        sim.set({ hold: true, workScale });
        queue.submit([buffer]);
      }
      sim.set({ hold: false });
      queue.wait();
      return finish({ ran: sim.takeRuns().length });
    });
    expect(ran).toBe(3);
    expect(durations(zones)).toEqual([['work', 3e6]]);
    expect(stats).toMatchObject({ dropped: 2, warnings: [expect.stringContaining('submitted again')] });
  });

  test('runs that could not be kept apart are refused before they are submitted', async () => {
    const { codes, zones } = await run(async ({ open, sim, failure }) => {
      const { gpu, queue, finish } = open();
      const buffer = gpu.record((commands) => commands.timed('work', 10), { simultaneous: true });
      sim.set({ hold: true });
      queue.submit([buffer]);
      const codes = [await failure(() => gpu.queue(0, 1).submit([buffer]))];
      sim.set({ hold: false });
      queue.wait();
      codes.push(await failure(() => queue.submit([buffer, buffer])));
      return finish({ codes });
    });
    expect(codes).toEqual(['ERR_BUFFER_IN_FLIGHT', 'ERR_BUFFER_IN_FLIGHT']);
    expect(durations(zones)).toEqual([['work', 10]]);
  });

  test.each(['before', 'after'])('a secondary that is listed %s its primary is timed', async (place) => {
    const { zones, stats } = await runProgram(
      ({ open }, place) => {
        const { gpu, tracer, queue, finish } = open();
        const secondary = gpu.record((commands) => commands.timed('inner', 10), { secondary: true });
        const primary = gpu.record((commands) =>
          commands.zone('outer', () => commands.dispatch(1).execute(secondary).dispatch(2)),
        );
        const listed = place === 'before' ? [secondary, primary] : [primary, secondary];
        gpu.tracer = null;
        tracer.submit(
          queue.handle,
          listed.map(({ handle }) => handle),
          () => void queue.submit([primary]),
        );
        return finish();
      },
      { way: 'handles', driver: { hostQueryReset }, args: place },
    );
    expect(Object.fromEntries(durations(zones))).toEqual({ outer: 13, inner: 10 });
    expect(stats).toMatchObject({ dropped: 0, invalid: 0 });
  });

  test('a window exceeds its work by no more than the time that submit() took', async () => {
    const { zones, submitNs } = await run(({ open, now }) => {
      const { gpu, tracer, queue, finish } = open();
      const buffer = gpu.record((commands) => commands.dispatch(5e6));
      const beforeNs = now();
      tracer.zone('window', () => void queue.submit([buffer]));
      return finish({ submitNs: Number(now() - beforeNs) });
    });
    expect(zones).toHaveLength(1);
    expect(zones[0].busyNs).toBeGreaterThanOrEqual(5e6);
    expect(zones[0].busyNs).toBeLessThanOrEqual(5e6 + submitNs);
  });

  test('a buffer that is recorded again with no zones and no discard gives no stale time', async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, queue, finish } = open();
      const buffer = gpu.record((commands) => commands.timed('first', 10));
      queue.submit([buffer]).wait();
      queue.submit([buffer.record((commands) => commands.dispatch(20))]);
      return finish();
    });
    expect(durations(zones)).toEqual([['first', 10]]);
    expect(stats.dropped).toBe(1);
  });
});
