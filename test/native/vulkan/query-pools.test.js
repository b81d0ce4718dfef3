// Each queue has its own query pools, wherever the queue is known while a command buffer is recorded.
const { WAYS, runProgram } = require('../../support/program');
const { COMPUTE, UNIVERSAL, family } = require('../../support/simulated/profiles');

/**
 * Both queues work once. Then the driver refuses new pools, and the first queue stalls with more zones than its pool
 * has queries. The second queue goes on, with buffers that it records afresh.
 */
async function stallOneQueue({ open, sim }, { places, named }) {
  const { gpu, tracer, finish } = open();
  const [stalled, healthy] = places.map(([family, index]) => ({ family, queue: gpu.queue(family, index) }));
  const submit = ({ family, queue }, name, count) => {
    const options = named ? { queue: queue.handle } : {};
    const body = (commands) => {
      for (let i = 0; i < count; i++) commands.zone(name, () => commands.fill(64), options);
    };
    return queue.submit([gpu.record(body, { family })]);
  };
  for (const each of [stalled, healthy]) submit(each, 'first', 1).wait();
  await tracer.flush();

  sim.set({ failQueryPools: -1, holdQueues: [0] });
  submit(stalled, 'stalled', 10_000);
  for (let i = 0; i < 5; i++) submit(healthy, 'healthy', 100).wait();
  const whileStalled = [...tracer.collect()].map(({ name, durationNs }) => `${name} ${durationNs}`);
  sim.set({ holdQueues: [] });
  const { zones, stats } = await finish();
  return { whileStalled, stalledTimed: zones.length, dropped: stats.dropped };
}

const ONE_FAMILY = {
  driver: { families: [family(UNIVERSAL, 2)] },
  places: [
    [0, 0],
    [0, 1],
  ],
};
const TWO_FAMILIES = {
  driver: { families: [family(UNIVERSAL, 1), family(COMPUTE, 1)] },
  places: [
    [0, 0],
    [1, 0],
  ],
};
const TWO_LARGE_FAMILIES = {
  ...TWO_FAMILIES,
  driver: { families: [family(UNIVERSAL, 2), family(COMPUTE, 2)] },
};

test.each([
  ...WAYS.map((way) => [way, 'the zones name their queue', ONE_FAMILY, true]),
  ['layer', 'each is the only queue of its family', TWO_FAMILIES, false],
  ['layer', 'they are in different families', TWO_LARGE_FAMILIES, false],
])(
  'through %s, a queue that runs out takes nothing from another if %s',
  async (way, _, { driver, places }, named) => {
    const { whileStalled, stalledTimed, dropped } = await runProgram(stallOneQueue, {
      way,
      driver,
      args: { places, named },
    });
    expect(whileStalled).toEqual(Array(500).fill('healthy 64'));
    expect(stalledTimed).toBeGreaterThan(1000);
    expect(dropped).toBeGreaterThan(1000);
    expect(stalledTimed + dropped).toBe(10_000);
  },
);

test.each(WAYS)('through %s, queues of one family share its pools if zones name no queue', async (way) => {
  const { driver, places } = ONE_FAMILY;
  const { whileStalled, stalledTimed, dropped } = await runProgram(stallOneQueue, {
    way,
    driver,
    args: { places, named: false },
  });
  expect(whileStalled).toEqual([]);
  expect(stalledTimed + dropped).toBe(10_500);
});

test.each(WAYS)('through %s, a buffer gives each query back to the pools that it came from', async (way) => {
  const { counts, zones, stats } = await runProgram(
    async ({ open, sim }) => {
      const { gpu, tracer, finish } = open();
      const queues = [gpu.queue(0, 0), gpu.queue(0, 1)];
      const buffer = gpu.allocate();
      const counts = [];
      for (let round = 0; round < 200; round++) {
        const [queue, other] = round % 2 ? queues : queues.toReversed();
        // It starts with the family's queries, goes on with one queue's, and even names the other queue.
        buffer.record((commands) => {
          for (const options of [{}, { queue: queue.handle }, { queue: other.handle }])
            for (let i = 0; i < 70; i++) commands.zone('work', () => commands.fill(64), options);
        });
        queue.submit([buffer]).wait();
        tracer.flushSync();
        counts.push(sim.count('liveQueries'));
      }
      buffer.record((commands) => commands.timed('last', 10));
      queues[0].submit([buffer]).wait();
      return finish({ counts });
    },
    { way, driver: ONE_FAMILY.driver },
  );
  expect(counts.at(-1)).toBe(counts[1]);
  expect(zones).toMatchObject([{ name: 'last', durationNs: 10 }]);
  expect(stats).toMatchObject({ delivered: 200 * 210 + 1, dropped: 0 });
});

test("a zone uses its queue's pool even if the layer has timed work before it from the family's", async () => {
  const { counts, zones } = await runProgram(
    ({ open, sim }) => {
      const { gpu, finish } = open({ detail: 'dispatch' });
      const counts = [0, 1].map((index) => {
        const queue = gpu.queue(0, index);
        const body = (commands) =>
          commands.dispatch(10).zone('own', () => commands.dispatch(20), { queue: queue.handle });
        queue.submit([gpu.record(body)]).wait();
        return sim.count('liveQueries');
      });
      return finish({ counts });
    },
    { driver: ONE_FAMILY.driver },
  );
  expect(counts).toEqual([2 * 4096, 3 * 4096]);
  expect(zones.filter(({ name }) => name === 'own').map(({ durationNs }) => durationNs)).toEqual([20, 20]);
});
