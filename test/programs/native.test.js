// Threads, fork and exit(), in a C++ program under `gpu-tracer run`.
const path = require('node:path');
const { runCli, temporaryDirectory } = require('../support/process');
const { assertClean } = require('../support/program');
const { directory: built, simulated } = require('../support/simulated/driver');
const { readZones } = require('../support/trace');

const directory = temporaryDirectory();
const DISPATCHES_PER_ROUND = 20;
let traces = 0;

/** Traces the client, checks each dispatch's time, and returns how many rounds each kernel ran. */
async function trace(mode, rounds, driver) {
  const output = path.join(directory, `${traces++}.gputrace`);
  const command = [path.join(built, 'vulkan_client'), mode, `${rounds}`];
  assertClean(
    await runCli(['run', '-o', output, '--', ...command], { env: simulated({ keepRuns: false, ...driver }) }),
  );
  const { zones, dropped, complete } = await readZones(output);
  expect({ dropped, complete }).toEqual({ dropped: 0, complete: true });
  const dispatches = zones.filter(({ kind }) => kind === 'dispatch');
  expect(dispatches.filter((zone) => Math.abs(zone.durationNs - zone.groups[0]) > 1)).toEqual([]);
  const counts = {};
  for (const { name } of dispatches) counts[name] = (counts[name] ?? 0) + 1;
  for (const name in counts) counts[name] /= DISPATCHES_PER_ROUND;
  return { counts, processes: new Set(zones.map((zone) => zone.pid)).size };
}

test.each([true, false])(
  'four threads record at once and share two queues (host query reset %s)',
  async (hostQueryReset) => {
    const { counts } = await trace('threads', 150, { hostQueryReset, dwellUs: 20 });
    expect(counts).toEqual({ a: 150, b: 150, c: 150, d: 150 });
  },
);

test('four threads create and destroy instances and devices', async () => {
  expect((await trace('devices', 10)).counts).toEqual({ a: 10, b: 10, c: 10, d: 10 });
});

test("forked children leave the parent's device and trace alone, and may trace a device of their own", async () => {
  expect(await trace('fork', 100)).toEqual({ counts: { parent: 200, child: 100 }, processes: 2 });
});

test.each(['instance', 'device'])(
  "exit() with a live device leaves a whole trace, given the driver's exit handler from its %s",
  async (exitHandler) => {
    expect((await trace('exit', 5, { exitHandler })).counts).toEqual({ a: 5 });
  },
);
