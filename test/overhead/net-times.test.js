const { validation, validationErrors } = require('../support/drivers');
const { assertClean, launch, runProgram } = require('../support/program');
const { expectWorkoutZones, workout } = require('../support/workout');
const { COSTLY, TIMESTAMP_NS, rowOf } = require('./support');

async function chain({ open, sim }, device) {
  const { gpu, tracer, finish } = open({ detail: 'dispatch' }, device);
  const queuesUsedBefore = [...new Set(sim.takeRuns().map(({ queue }) => queue))];
  gpu.run((commands) => {
    commands.dispatch(2500, 1, 'short').barrier().dispatch(18_000, 1, 'long').barrier();
    commands.beginLabel('first').dispatch(3000, 1, 'side by side').endLabel();
    commands.beginLabel('second').dispatch(3000, 1, 'side by side').endLabel().barrier();
    for (let i = 0; i < 20; i++) commands.dispatch(2500, 1, 'short').barrier();
  });
  const batch = await tracer.flush();
  const dispatches = [...batch].filter(({ kind }) => kind === 'dispatch');
  return finish({ dispatches, rows: batch.summary(), queuesUsedBefore, count: gpu.queues.length });
}

test('a net time is the true time, and the duration stays raw', async () => {
  const { dispatches, rows } = await runProgram(chain, { driver: COSTLY });
  const times = (name) =>
    dispatches.filter((zone) => zone.name === name).map(({ durationNs, netNs }) => [durationNs, netNs]);
  expect(times('short')).toEqual(Array(21).fill([2500 + TIMESTAMP_NS, 2500]));
  expect(times('long')).toEqual([[18_000 + TIMESTAMP_NS, 18_000]]);
  expect(rowOf(rows, 'short')).toMatchObject({ netNs: 21 * 2500, timestampNs: 21 * TIMESTAMP_NS });
  expect(rowOf(rows, 'first').timestampNs).toBe(TIMESTAMP_NS);
});

test('work with no barrier between it has no net time, even if labels part it', async () => {
  const { dispatches, rows } = await runProgram(chain, { driver: COSTLY });
  expect(dispatches.filter(({ netNs }) => netNs === undefined).map(({ name }) => name)).toEqual([
    'side by side',
    'side by side',
  ]);
  expect(rowOf(rows, 'side by side')).not.toHaveProperty('netNs');
});

test("the measurement runs on none of the program's queues", async () => {
  const { queuesUsedBefore, count, stats } = await runProgram(chain, { driver: COSTLY });
  // The program's queues have the numbers below `count`.
  expect(queuesUsedBefore).toEqual([count]);
  expect(stats.queues).toHaveLength(count);
});

test.each([
  ['the program takes every queue', COSTLY, { queuesPerFamily: 4 }],
  ['the cost is not constant', { ...COSTLY, timestampRun: 50, otherTimestampNs: 4000 }],
  ['the measurement cannot be submitted', { ...COSTLY, failSubmits: 1 }],
  ['it gets no query pool', { ...COSTLY, failQueryPools: 1 }],
  ['the GPU is of an unknown make', { ...COSTLY, vendor: 0 }],
])('there are raw times but no net times if %s', async (_, driver, args = {}) => {
  const { dispatches, rows } = await runProgram(chain, { driver, args });
  expect(dispatches).toHaveLength(24);
  expect(dispatches.filter((zone) => 'netNs' in zone)).toEqual([]);
  expect(rows.filter((row) => 'netNs' in row || 'timestampNs' in row)).toEqual([]);
});

test('the cost includes what work lost by not overlapping', async () => {
  const { stats } = await runProgram(chain, { driver: { ...COSTLY, leastWorkNs: 750 } });
  // The second of the two would have hidden its latency at least, and at most all its time. 1,500 is their geometric mean.
  expect(stats.cost).toMatchObject({ lostOverlapNs: 1500, mostLostOverlapNs: 3000 });
  expect(stats.cost.gpuNs).toBe(stats.cost.timestamps * TIMESTAMP_NS + 1500);
  expect(stats.cost.message).toContain('Such work has no net time.');
});

test('a queue on which the cost is unknown does not hide the cost on the others', async () => {
  const { stats } = await runProgram(
    ({ open }) => {
      const { gpu, finish } = open({ detail: 'submit' }, { queuesPerFamily: 1 });
      gpu.run((commands) => commands.dispatch(5000));
      gpu
        .queue(1)
        .submit([gpu.record((commands) => commands.fill(256), { family: 1 })])
        .wait();
      return finish();
    },
    { driver: { ...COSTLY, families: '7:2:64,4:2:64' } },
  );
  expect(stats.cost).toMatchObject({ timestamps: 4, gpuNs: 2 * TIMESTAMP_NS });
  expect(stats.cost.message).toContain('That leaves out 2 of the timestamps');
});

test('the measurement is valid Vulkan', async () => {
  const ended = await launch(
    ({ open }) => {
      const { gpu, finish } = open({ detail: 'submit' }, { apiMinor: 1 });
      gpu.run((commands) => commands.fill(256));
      return finish();
    },
    { driver: COSTLY, env: validation() },
  );
  assertClean(ended);
  expect(validationErrors(ended.stdout + ended.stderr)).toEqual([]);
  expect(ended.value.stats.cost.gpuNs).toBe(2 * TIMESTAMP_NS);
});

test('the added queue takes no zone from the workout, not even those of simultaneous-use buffers', async () => {
  expectWorkoutZones(await runProgram(workout, { driver: COSTLY, args: { detail: 'draw' } }));
});
