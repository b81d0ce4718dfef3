// What native threads did while the GPU was idle, by their CPU clocks and by samples. The program measures its work on
// its own CPU clock, so these bounds hold however busy the machine is.
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../../../support/process');
const { assertClean } = require('../../../support/program');
const { traceRun } = require('../../../support/run/run');
const { directory, simulated } = require('../../../support/simulated/driver');

async function trace(mode, flags = []) {
  const command = [path.join(directory, 'host_work_client'), mode];
  const run = await traceRun(command, { flags, env: simulated({ keepRuns: false }), driver: false });
  assertClean(run);
  const { findings, warnings } = await run.report();
  const found = Object.fromEntries(findings.map((finding) => [finding.type, finding]));
  const ms = Object.fromEntries(Object.entries(found.causes.timesNs).map(([cause, ns]) => [cause, ns / 1e6]));
  return { ...found, ...JSON.parse(run.stdout), ms, warnings, file: run.trace };
}

/** If a thread loses its core inside a hook, that counts as tracing, and is taken off the code around it. */
const ranMs = (ms) => ms.cpu + ms.tracer;

test('a thread that runs is told from one that sleeps, with no flag', async () => {
  const { ms, crunchedMs, sleptMs, causes, native, warnings } = await trace('alone');
  expect(ranMs(ms)).toBeGreaterThan(0.95 * crunchedMs);
  expect(ms.cpu).toBeLessThan(crunchedMs + sleptMs / 2);
  expect(ms.waiting).toBeGreaterThan(0.95 * sleptMs);
  expect(ms.waiting).toBeLessThan(causes.spanNs / 1e6 - 0.95 * crunchedMs);
  expect({ native, warnings }).toEqual({ native: undefined, warnings: [] });
});

test('threads that take turns are each known to run, although they slept for as long before', async () => {
  const { ms, crunchedMs } = await trace('turns');
  expect(ranMs(ms)).toBeGreaterThan(0.5 * crunchedMs);
});

test('--cpu names a function that is not exported, or else says why the system does not let it', async () => {
  const { native, crunchedMs, file, warnings } = await trace('alone', ['--cpu']);
  const isFiltered = /^Seccomp:\s*[12]/m.test(fs.readFileSync('/proc/self/status', 'utf8'));
  const level = Number(fs.readFileSync('/proc/sys/kernel/perf_event_paranoid', 'utf8'));
  if (isFiltered || (level > 2 && process.getuid() !== 0)) {
    expect(native).toMatchObject({
      functions: [],
      message: expect.stringMatching(/because .*perf_event_open/),
    });
  } else {
    const [hottest] = native.functions;
    expect(hottest).toMatchObject({
      function: expect.stringMatching(/^client::.*::Crunch$/),
      library: 'host_work_client',
    });
    expect(hottest.idleNs / 1e6).toBeGreaterThan(0.5 * crunchedMs);
    expect(native.functions.map(({ library }) => library)).not.toContain('gpu_tracer_layer.so');
  }
  expect(fs.readFileSync(file, 'latin1')).not.toContain(root);
  expect(warnings).toEqual([]);
});

test('--cpu does not try what a sandbox may end the program for, and says so', async () => {
  const { native, ms, crunchedMs } = await trace('sandboxed', ['--cpu']);
  expect(native).toMatchObject({
    functions: [],
    message: expect.stringMatching(/not named, because .*seccomp filter/),
  });
  expect(ranMs(ms)).toBeGreaterThan(0.95 * crunchedMs);
});
