// Programs that would mislead a careless estimate, against the simulated driver's true times.
const path = require('node:path');
const { runCli } = require('../support/process');
const { traceRun } = require('../support/run/run');
const { simulated } = require('../support/simulated/driver');
const { COSTLY, TIMESTAMP_NS, rowOf } = require('./support');

const PROGRAM = path.join(__dirname, 'program.js');

async function trace(scenario, flags = ['--overhead', '2']) {
  const run = await traceRun([process.execPath, PROGRAM, scenario], {
    flags,
    env: simulated({ ...COSTLY, keepRuns: false }),
  });
  const report = await run.report();
  return { ...report, row: rowOf(report.zones, 'step'), trace: run.trace };
}

/** The raw time of so many dispatches. */
const rawNs = (count, eachNs) => count * (eachNs + TIMESTAMP_NS);

test('a phase in which every buffer is timed does not stand for one in which few are', async () => {
  const { row } = await trace('long, then short');
  expect(row.totalNs / (rawNs(1200, 500_000) + rawNs(40_000, 5000))).toBeLessThan(1.3);
  expect(row.medianNs).toBe(rawNs(1, 5000));
});

test('a rare large run of a common kernel is timed', async () => {
  const { row } = await trace('rare shape');
  expect(row).toMatchObject({ totalNs: rawNs(16_000, 5000) + rawNs(2, 60e6), maxNs: rawNs(1, 60e6) });
});

test('time that the sample does not explain widens the interval, with a warning', async () => {
  // The lowest limit all but rules out that the one slow buffer is chosen.
  const { row, warnings } = await trace('one slow submit', ['--overhead', '0.01']);
  expect(row.intervalNs[1] ?? Infinity).toBeGreaterThan(16_000 * 5000 + 40 * 2.5e6);
  expect(warnings).toContainEqual(expect.stringMatching(/^The estimates leave [\d.]+ ms .* unexplained/));
});

test('runs that were timed only for being rare give no interval, and no verdict in a diff', async () => {
  const full = await trace('reused', []);
  // The buffer is chosen once in 32 times, and then nothing is estimated.
  let limited;
  do limited = await trace('reused');
  while (limited.row.timed === undefined);
  expect(limited.row.intervalNs[1]).toBeNull();
  expect((await runCli(['diff', full.trace, limited.trace])).stdout).toMatch(/^step +unclear /m);
});
