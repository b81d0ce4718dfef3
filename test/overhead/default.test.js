// What `run` times when it is given no limit, on the simulated driver.
const fs = require('node:fs');
const path = require('node:path');
const { tracingEnvironment } = require('../../dist/cli/run/environment');
const { resolveSettings } = require('../../dist/cli/settings/resolve');
const { runCli, runNode, temporaryDirectory } = require('../support/process');
const { traceRun } = require('../support/run/run');
const { simulated } = require('../support/simulated/driver');
const { readZones } = require('../support/trace');
const { rowOf } = require('./support');

const PROGRAM = path.join(__dirname, 'default-program.js');
/** A timestamp makes a dispatch of 60 µs a third longer. */
const TIMESTAMP_NS = 20_000;
const DRIVER = simulated({ vendor: 0x10de, timestampNs: TIMESTAMP_NS, keepRuns: false });
const directory = temporaryDirectory();

async function trace(scenario, flags = [], env = {}) {
  const run = await traceRun([process.execPath, PROGRAM, scenario], { flags, env: { ...DRIVER, ...env } });
  const report = await run.report();
  return { ...run, ...report, step: rowOf(report.zones, 'step') };
}

test('costly work is counted exactly, and timed within the limit', async () => {
  const { step, cost, findings, trace: file, stderr } = await trace('costly');
  expect(step).toMatchObject({ count: 40_000, netNs: 40_000 * 60_000 });
  expect(step.timed).toBeGreaterThan(2500);
  expect(cost.limitedShare).toBeLessThan(0.06);
  expect(cost.share).toBeGreaterThan(cost.limitedShare);
  expect(stderr).toMatch(/^Tracing took about [\d.]+% of the time in which the program was active/m);
  expect(stderr).not.toMatch(/stays timed or untimed|does not hold/);
  // Each submission's first timestamp lies before its time.
  const { timesNs } = findings.find(({ type }) => type === 'causes');
  expect(timesNs.tracer).toBeGreaterThanOrEqual(step.timed * TIMESTAMP_NS);

  // A submission is shown in full, or else marked.
  const { traceEvents } = JSON.parse((await runCli(['report', '--format=chrome', file])).stdout);
  const count = (wanted) =>
    traceEvents.filter(({ name, cat }) => name === wanted && cat?.includes('submit')).length;
  expect(count('submit, not sampled')).toBe(400 - Math.floor(step.timed / 100));
});

test.each([
  ['with --overhead off', 'costly', ['--overhead', 'off'], 40_000],
  ['little work, though it comes late', 'little work', [], 200],
  ['long kernels', 'cheap', [], 500],
])('everything is timed: %s', async (_, scenario, flags, count) => {
  const { step, warnings, cost } = await trace(scenario, flags);
  expect([step.count, step.timed, warnings, cost.limitedShare]).toEqual([count, undefined, [], null]);
});

test('so is all the work of the first second, whatever it costs', async () => {
  const file = path.join(directory, 'short.gputrace');
  fs.writeFileSync(file, '');
  const env = tracingEnvironment([], file, resolveSettings({}, {}, console.error));
  const [startNs, untilNs] = [env.GPU_TRACER_RUN_START_NS, env.GPU_TRACER_RUN_FULL_UNTIL_NS].map(BigInt);
  expect(untilNs - startNs).toBe(1_000_000_000n);
  // No program is sure to end within a second on a busy machine, so the second is made longer.
  await runNode([PROGRAM, 'costly'], {
    env: { ...env, ...DRIVER, GPU_TRACER_RUN_FULL_UNTIL_NS: `${untilNs + 10n ** 12n}` },
  });
  expect((await readZones(file)).zones.filter(({ name }) => name === 'step')).toHaveLength(40_000);
});

test('compare gives no run its first second in full, once a warm-up has met the limit', async () => {
  const saved = path.join(directory, 'saved');
  const command = `"${process.execPath}" "${PROGRAM}" "costly at once"`;
  await runCli(['compare', '--runs=1', `--save=${saved}`, command, command], { env: DRIVER });
  // The allowance pays for 2,500 timestamps, the limit for about as many, and a second would hold 10,000 more.
  for (const name of ['before-1', 'after-1']) {
    const { zones } = await readZones(path.join(saved, `${name}.gputrace`));
    expect(zones.filter((zone) => zone.name === 'step').length).toBeLessThan(8000);
  }
});

test("the program's own tracer gets every zone, and no warning", async () => {
  expect(JSON.parse((await trace('own tracer')).stdout)).toEqual([40_000, []]);
});

test("a service's pauses pay for no timestamps in its bursts", async () => {
  const { step } = await trace('bursts');
  // At most two bursts lie in the first second. The pauses alone would pay for all the others.
  expect(step.count).toBe(8 * 2000);
  expect(step.timed).toBeLessThan(4 * 2000);
});

test('a buffer that may be reused is timed, although the limit has begun', async () => {
  const { zones, stderr } = await trace('reused');
  expect(rowOf(zones, 'replayed').count).toBe(100);
  expect(rowOf(zones, 'replayed')).not.toHaveProperty('timed');
  expect(stderr).not.toContain('stays timed or untimed');
});

test("labels that only the tracer asked for do not reach the driver, and the user's do", async () => {
  const [ours, users] = await Promise.all([
    trace('llama'),
    trace('llama', [], { GGML_VK_DEBUG_MARKERS: '1' }),
  ]);
  expect([Number(ours.stdout), Number(users.stdout) > 0]).toEqual([0, true]);
  for (const { zones } of [ours, users])
    expect(['graph', 'node'].map((name) => rowOf(zones, name).count)).toEqual([1, 1]);
  expect([ours, users].map(({ cost }) => cost.message.includes('assumed for the labels'))).toEqual([
    true,
    false,
  ]);
});
