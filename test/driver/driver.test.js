// The simulated driver is the judge of the other tests, so these check the judge, with no tracer loaded.
const { launch, runProgram } = require('../support/program');
const { breaches } = require('../support/simulated/driver');
const { TRANSFER, UNIVERSAL, family, profiles } = require('../support/simulated/profiles');

test.each(Object.keys(profiles))(
  '%s: timestamps follow the true times, and work takes real time',
  async (name) => {
    const { period = 1, driftPpm } = profiles[name];
    const result = await runProgram(
      ({ Device, sim, now }) => {
        const gpu = new Device();
        const pool = gpu.timestampPool(2);
        const beforeNs = now();
        gpu.run((commands) =>
          commands.resetQueries(pool, 2).timestamp(pool, 0).dispatch(20e6, 7).timestamp(pool, 1),
        );
        const afterNs = now();
        const [begin, end] = gpu.readTimestamps(pool, 2);
        const ticks = Number(BigInt.asUintN(gpu.instance.families[0].validBits, end - begin));
        gpu.destroy();
        return { beforeNs, afterNs, ticks, runs: sim.takeRuns(), period: gpu.instance.timestampPeriod };
      },
      { driver: profiles[name] },
    );
    const [run] = result.runs;
    expect(result.runs).toEqual([
      { tag: 7, queue: 0, startNs: run.startNs, endNs: run.startNs + 20_000_000n },
    ]);
    expect(run.startNs).toBeGreaterThan(result.beforeNs);
    expect(run.endNs).toBeLessThan(result.afterNs);
    expect(result.period).toBe(Math.fround(period));
    expect(Math.abs(result.ticks - (20e6 * (1 + driftPpm / 1e6)) / result.period)).toBeLessThanOrEqual(1);
  },
);

test('a held reset leaves the old value available, as on hardware', async () => {
  const { first, stale, fresh } = await runProgram(({ Device, sim }) => {
    const gpu = new Device();
    const pool = gpu.timestampPool(1);
    const buffer = gpu.record((commands) => commands.resetQueries(pool, 1).timestamp(pool, 0));
    const read = () => gpu.readTimestamps(pool, 1)[0];
    gpu.queue().submit([buffer]).wait();
    const first = read();
    sim.set({ hold: true });
    gpu.queue().submit([buffer]);
    const stale = read();
    sim.set({ hold: false });
    gpu.queue().wait();
    return { first, stale, fresh: read() };
  });
  expect(stale).toBe(first);
  expect(fresh).toBeGreaterThan(first);
});

test('calibration agrees with queries to within its deviation', async () => {
  const { sample, ticks, run } = await runProgram(
    ({ Device, sim }) => {
      const gpu = new Device({ calibratedTimestamps: true });
      const pool = gpu.timestampPool(1);
      gpu.run((commands) => commands.resetQueries(pool, 1).timestamp(pool, 0).dispatch(1));
      return { sample: gpu.calibrate(), ticks: gpu.readTimestamps(pool, 1)[0], run: sim.takeRuns()[0] };
    },
    { driver: { deviationNs: 500 } },
  );
  expect(Math.abs(Number(sample.hostNs + ticks - sample.ticks - run.startNs))).toBeLessThanOrEqual(
    sample.deviationNs,
  );
});

test('each breach of the rules is reported', async () => {
  const { stderr } = await launch(
    ({ Device, sim }) => {
      const gpu = new Device({ extensions: ['VK_KHR_video_queue'], calibratedTimestamps: true });
      const { vk, handle } = gpu;
      const pool = gpu.timestampPool(2);
      const nothing = () => {};
      vk.GetQueryPoolResults(handle, pool, 0, 1, 8, new BigUint64Array(1), 8, 1);
      gpu.run((commands) => commands.timestamp(pool, 0));
      gpu.record((commands) => commands.rendering(() => commands.resetQueries(pool, 1)));
      gpu.record((commands) => commands.command('BeginVideoCodingKHR', null).resetQueries(pool, 1));
      gpu.record((commands) => commands.resetQueries(pool, 1), { family: 1 });
      gpu.record((commands) => commands.timestamp(pool, 0), { family: 2 });
      gpu.record((commands) => commands.timestamp(pool, 0), { pool: gpu.commandPool(0, 4) });
      gpu.run((commands) => commands.rendering(() => commands.timestamp(pool, 1), { viewMask: 3 }));
      gpu.run((commands) =>
        commands
          .rendering(nothing, { suspend: true })
          .timestamp(pool, 1)
          .rendering(nothing, { resume: true }),
      );
      gpu.record((commands) =>
        commands.renderPass({ secondaries: true, body: () => commands.timestamp(pool, 0) }),
      );
      gpu.calibrate();

      sim.set({ hold: true });
      const fence = gpu.create('Fence');
      const pending = gpu.record((commands) => commands.resetQueries(pool, 1));
      gpu.queue().submit([pending], { fence }).submit([pending], { fence });
      vk.ResetQueryPool(handle, pool, 0, 1);
      vk.ResetFences(handle, 1, [fence]);
      vk.DestroyQueryPool(handle, pool, null);
      sim.set({ hold: false });
      gpu.queue().wait();
      gpu.queue().submit([pending]).wait();
      gpu.timestampPool(1);
      vk.DestroyDevice(handle, null);
      new Device({ features: [['Vulkan12Features'], ['HostQueryResetFeatures']] }).destroy();
    },
    {
      driver: {
        families: [family(UNIVERSAL, 1), family(TRANSFER, 1), family(UNIVERSAL, 1, 0)],
        domains: ['raw'],
      },
    },
  );
  const rules = [
    'before its first reset',
    '00830',
    'in a render pass',
    'in video coding',
    'transfer-only',
    '00829',
    'protected',
    '00831',
    '06015',
    'contents are secondary',
    '02354',
    '00071',
    '00063',
    '02665',
    '02741',
    '01123',
    '00793',
    'destroyed query pool',
    'query pool is leaked',
    'command pool is leaked',
    'fence is leaked',
    '02830',
  ];
  expect(breaches(stderr)).toEqual(rules.map((rule) => expect.stringContaining(rule)));
});

test('two threads on one queue are reported', async () => {
  const { stderr } = await launch(async ({ Device, sim, sleep }) => {
    const gpu = new Device();
    const queue = gpu.queue();
    sim.set({ hold: true });
    queue.submit([]);
    const waited = new Promise((resolve) => gpu.vk.QueueWaitIdle.async(queue.handle, resolve));
    sim.set({ dwellUs: 50_000 });
    for (let i = 0; i < 10; i++) await sleep(1, queue.submit([]));
    sim.set({ hold: false });
    await waited;
  });
  expect(breaches(stderr)).toEqual(['a queue is used by two threads at once']);
});
