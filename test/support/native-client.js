// Runs test/support/native/client.cc under `gpu-tracer run`.
const path = require('node:path');
const { runCli } = require('./process');
const { assertClean } = require('./program');
const { directory: built, simulated } = require('./simulated/driver');
const { readZones } = require('./trace');

const DISPATCHES_PER_ROUND = 20;

/** Checks each dispatch's time in a trace of the client, and returns how many rounds each kernel ran. */
async function countRounds(output) {
  const { zones, dropped, complete } = await readZones(output);
  expect({ dropped, complete }).toEqual({ dropped: 0, complete: true });
  const dispatches = zones.filter(({ kind }) => kind === 'dispatch');
  expect(dispatches.filter((zone) => Math.abs(zone.durationNs - zone.groups[0]) > 1)).toEqual([]);
  const counts = {};
  for (const { name } of dispatches) counts[name] = (counts[name] ?? 0) + 1;
  for (const name in counts) counts[name] /= DISPATCHES_PER_ROUND;
  return { counts, processes: new Set(zones.map((zone) => zone.pid)).size };
}

/** Traces the client, and counts its rounds. */
async function traceClient(directory, mode, rounds, driver) {
  const output = path.join(directory, `${mode}.gputrace`);
  const command = [path.join(built, 'vulkan_client'), mode, `${rounds}`];
  assertClean(
    await runCli(['run', '-o', output, '--', ...command], { env: simulated({ keepRuns: false, ...driver }) }),
  );
  return countRounds(output);
}

module.exports = { countRounds, traceClient };
