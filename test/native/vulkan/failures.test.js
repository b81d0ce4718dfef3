// When the driver fails, the program's own calls behave as they would untraced, and the loss is counted.
const { WAYS, runProgram } = require('../../support/program');
const { TRANSFER, UNIVERSAL, family } = require('../../support/simulated/profiles');
const { durations } = require('../../support/truth');

describe.each(WAYS)('through %s', (way) => {
  test.each(['failQueryPools', 'failFences'])('%s', async (setting) => {
    const { lost, zones, ran, stats } = await runProgram(
      async ({ open, sim }, setting) => {
        const { gpu, tracer, queue, finish } = open();
        const buffer = gpu.allocate();
        sim.set({ [setting]: -1 });
        buffer.record((commands) => commands.timed('a', 10).timed('b', 20).timed('c', 30));
        queue.submit([buffer]).wait();
        const batch = await tracer.flush();
        sim.set({ [setting]: 0 });
        gpu.run((commands) => commands.timed('recovered', 40));
        return finish({ lost: [batch.length, batch.dropped], ran: sim.takeRuns().length });
      },
      { way, args: setting },
    );
    expect(ran).toBe(4);
    expect(lost).toEqual([0, 3]);
    expect(durations(zones)).toEqual([['recovered', 40]]);
    expect(stats.warnings).toEqual([expect.stringContaining('could not create')]);
  });

  test.each([true, false])('failCommandBuffers (host reset %s)', async (hostQueryReset) => {
    const { zones, stats } = await runProgram(
      ({ open, sim }) => {
        const { gpu, tracer, queue, finish } = open();
        const buffer = gpu.record((commands) => commands.timed('work', 10));
        sim.set({ failCommandBuffers: -1 });
        // A window needs command buffers of the tracer's own, and so does a reset by command.
        tracer.zone('window', () => queue.submit([buffer]).wait());
        return finish();
      },
      { way, driver: { hostQueryReset } },
    );
    expect(durations(zones)).toEqual([['work', 10]]);
    expect(stats).toMatchObject({ dropped: 1, warnings: [expect.stringContaining('could not create')] });
  });

  test.each([true, false])(
    'a failed submit gives its VkResult and no zone, and may be tried again (host reset %s)',
    async (hostQueryReset) => {
      const { result, zones, stats } = await runProgram(
        async ({ open, sim }) => {
          const { gpu, queue, finish } = open();
          const buffer = gpu.record((commands) => commands.timed('work', 10));
          sim.set({ failSubmits: -1 });
          const result = queue.trySubmit([{ buffers: [buffer] }]);
          sim.set({ failSubmits: 0 });
          queue.submit([buffer]);
          return finish({ result });
        },
        { way, driver: { hostQueryReset } },
      );
      expect(result).toBe(-2);
      expect(durations(zones)).toEqual([['work', 10]]);
      expect(stats).toMatchObject({ pending: 0, dropped: 0 });
    },
  );

  test('a lost device makes flush reject, and earlier zones are kept', async () => {
    const { code, zones, stats } = await runProgram(
      async ({ open, sim, sleep, failure }) => {
        const { gpu, tracer, queue } = open();
        gpu.run((commands) => commands.timed('earlier', 10));
        while (tracer.stats().delivered === 0) await sleep(5);
        sim.set({ hold: true });
        queue.submit([gpu.record((commands) => commands.timed('lost', 20))]);
        const flushed = failure(() => tracer.flush());
        sim.set({ deviceLost: true });
        const code = await flushed;
        const result = { code, zones: [...tracer.collect()], stats: tracer.stats() };
        await failure(() => tracer.close());
        gpu.destroy();
        return result;
      },
      { way },
    );
    expect(code).toBe('ERR_DEVICE_LOST');
    expect(durations(zones)).toEqual([['earlier', 10]]);
    expect(stats).toMatchObject({ dropped: 1, pending: 0 });
  });

  test('work that never finishes makes flush time out or abort, and the process still ends', async () => {
    const { codes, zones, pending } = await runProgram(
      async ({ open, sim, sleep, failure, directory }) => {
        const { gpu, tracer, queue } = open({ output: `${directory}/stuck.gputrace` });
        gpu.run((commands) => commands.timed('earlier', 10));
        while (tracer.stats().delivered === 0) await sleep(5);
        sim.set({ hold: true });
        queue.submit([gpu.record((commands) => commands.timed('stuck', 20))]);
        const codes = [
          await failure(() => tracer.flush({ timeoutMs: 30 })),
          await failure(() => tracer.flushSync({ timeoutMs: 30 })),
          await failure(() => tracer.flush({ signal: AbortSignal.timeout(30) })),
        ];
        return { codes, zones: [...tracer.collect()], pending: tracer.stats().pending };
      },
      { way },
    );
    expect(codes).toEqual(['ERR_TIMEOUT', 'ERR_TIMEOUT', 'ERR_ABORTED']);
    expect(durations(zones)).toEqual([['earlier', 10]]);
    expect(pending).toBe(1);
  });

  test.each([
    [
      'a transfer-only family without host reset',
      { hostQueryReset: false, families: [family(UNIVERSAL, 1), family(TRANSFER, 1)] },
    ],
    ['a family with no valid bits', { families: [family(UNIVERSAL, 1), family(UNIVERSAL, 1, 0)] }],
  ])('%s is reported as unsupported, and the other queues work', async (_, driver) => {
    const { zones, stats, ran } = await runProgram(
      async ({ open, sim }) => {
        const { gpu, finish } = open();
        for (const family of [0, 1]) {
          const queue = gpu.queue(family);
          const body = (commands) =>
            commands.zone(`family ${family}`, () => commands.fill(64), { queue: queue.handle });
          queue.submit([gpu.record(body, { family })]).wait();
        }
        return finish({ ran: sim.takeRuns().length });
      },
      { way, driver },
    );
    expect(ran).toBe(2);
    expect(durations(zones)).toEqual([['family 0', 64]]);
    expect(stats.dropped).toBe(1);
    expect(stats.queues.filter(({ reset }) => reset === 'unsupported')).toHaveLength(1);
  });
});
