// Buffers that are recorded once and submitted while they still run, on a family with one queue.
const { runProgram } = require('../../../support/program');
const { durations } = require('../../../support/truth');

const times = (zones, kind) => durations(zones, kind).map(([, ns]) => ns);

describe.each([true, false])('host query reset %s', (hostQueryReset) => {
  const run = (program) => runProgram(program, { driver: { hostQueryReset, families: '7:1:64' } });

  test('each run has its own times, however many are in flight', async () => {
    const { zones, stats } = await run(({ open, sim }) => {
      const { gpu, queue, finish } = open({ detail: 'draw' });
      const body = (commands) => commands.dispatch(10).rendering(() => commands.draw(1).draw(2));
      const buffer = gpu.record(body, { simultaneous: true });
      for (const workScale of [1, 2, 3]) {
        sim.set({ hold: true, workScale });
        queue.submit([buffer]);
      }
      sim.set({ hold: false });
      return finish();
    });
    expect(['dispatch', 'renderPass', 'draw', 'submit'].map((kind) => times(zones, kind))).toEqual([
      [10, 20, 30],
      [3, 6, 9],
      [1, 2, 2, 4, 3, 6],
      [13, 26, 39],
    ]);
    expect(stats).toMatchObject({ dropped: 0, warnings: [] });
  });

  test('5,000 runs in flight take few allocations, and no memory past maxPendingZones', async () => {
    const { zones, stats, allocations, bytes } = await run(({ open, sim, atOnce }) => {
      const { gpu, queue, finish } = open({ maxPendingZones: 20_000 });
      const body = (commands) => Array.from({ length: 20 }, () => commands.timed('work', 10));
      const buffer = gpu.record(body, { simultaneous: true });
      atOnce(() => Array.from({ length: 5000 }, () => queue.submit([buffer])));
      return finish({ allocations: sim.count('allocations'), bytes: sim.count('allocatedBytes') });
    });
    expect([times(zones), stats.dropped]).toEqual([Array(20_000).fill(10), 80_000]);
    expect(allocations).toBeGreaterThan(0);
    expect(allocations).toBeLessThan(8);
    expect(bytes).toBeLessThan(2 ** 20);
  });

  test('a secondary that several primaries in flight share has times for each', async () => {
    const { zones, stats } = await run(({ open, sim }) => {
      const { gpu, queue, finish } = open();
      const shared = gpu.record((commands) => commands.timed('shared', 10), {
        secondary: true,
        simultaneous: true,
      });
      for (const workScale of [1, 2]) {
        sim.set({ hold: true, workScale });
        queue.submit([gpu.record((commands) => commands.execute(shared))]);
      }
      sim.set({ hold: false });
      return finish();
    });
    expect([times(zones), stats.dropped]).toEqual([[10, 20], 0]);
  });

  test('of several runs in one submit the last is timed, and the others are counted', async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, queue, finish } = open({ detail: 'submit' });
      const buffer = gpu.record((commands) => commands.timed('work', 10), { simultaneous: true });
      queue.trySubmit([{ buffers: [buffer, buffer] }, { buffers: [buffer] }]);
      return finish();
    });
    expect([times(zones, 'zone'), times(zones, 'submit')]).toEqual([[10], [20, 10]]);
    expect(stats).toMatchObject({
      dropped: 2,
      warnings: [expect.stringContaining('in the same vkQueueSubmit')],
    });
  });

  test('draws that no query could be reset for are counted, and their passes are timed', async () => {
    const { zones, stats } = await run(({ open }) => {
      const { gpu, queue, finish } = open({ detail: 'draw' });
      const inPass = gpu.record((commands) => commands.draw(5), {
        secondary: true,
        simultaneous: true,
        inPass: {},
      });
      const body = (commands) => {
        commands.rendering(() => commands.execute(inPass, inPass), { secondaries: true });
        commands.rendering(() => Array.from({ length: 3000 }, () => commands.draw(1)));
        for (let i = 0; i < 200; i++) commands.dispatch(7);
      };
      queue.submit([gpu.record(body, { simultaneous: true })]);
      return finish();
    });
    expect([times(zones, 'renderPass'), times(zones, 'dispatch')]).toEqual([[10, 3000], Array(200).fill(7)]);
    expect(new Set(times(zones, 'draw'))).toEqual(new Set([1]));
    expect(times(zones, 'draw').length).toBeGreaterThan(2000);
    expect(times(zones, 'draw').length + stats.dropped).toBe(3002);
  });
});
