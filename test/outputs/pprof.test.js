// The paths of the flame graph, as the real pprof reads them.
const path = require('node:path');
const { nestedWindows } = require('../support/outputs/crowded');
const {
  writeAwkwardKernelTrace,
  writeKernelTrace,
  writeSampledTrace,
} = require('../support/outputs/kernels');
const { writeTrace } = require('../support/outputs/trace-writer');
const { writeLongTrace, writeVariedTrace } = require('../support/outputs/traces');
const { run, runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const kernels = writeKernelTrace(file('kernels'));

async function pprof(trace, options, ...flags) {
  const profile = `${trace}.pprof`;
  const written = await runCli(['report', trace, '-o', profile, ...flags]);
  expect(written.status).toBe(0);
  const { status, stdout, stderr } = await run('go', ['tool', 'pprof', '-unit=ns', ...options, profile]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return { text: stdout, warnings: written.stderr };
}

/** The nanoseconds of each path, which is written from the outside in. */
async function pathsOf(trace, ...flags) {
  const paths = {};
  for (const sample of (await pprof(trace, ['-traces'], ...flags)).text.split(/^-+\+-+\n/m).slice(1, -1)) {
    const [, ns, names] = /^ *(\d+)(?:ns)? +(.*)/ms.exec(sample);
    const key = names.trim().split(/\n +/).reverse().join(' > ');
    paths[key] = (paths[key] ?? 0) + Number(ns);
  }
  return paths;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const reportOf = async (trace) => JSON.parse((await runCli(['report', trace, '--format=json'])).stdout);

test('a path has the zones and labels, then the JavaScript stack, then the work', async () => {
  expect(await pathsOf(kernels)).toEqual({
    'request > conv > (anonymous) app.mjs:50 > predict > (anonymous) node:internal/process/task_queues:95 > run > (anonymous) index.js:1 > blur': 1000,
    'request > conv > (anonymous) index.js:9 > upload': 100,
    'request > (anonymous) util.js:3 > step': 300,
    '(anonymous) util.js:3 > step': 150,
    blur: 450,
  });
});

test('functions have their lines, and runs are a second type of sample', async () => {
  expect((await pprof(kernels, ['-top', '-lines'])).text).toMatch(
    / 1000ns +50\.00% +predict \/app\/app\.mjs:42$/m,
  );
  expect((await pprof(kernels, ['-top', '-sample_index=runs'])).text).toMatch(/^ +3(ns)? +50\.00% .* blur$/m);
});

test('the filter keeps what matches, what is inside that, and the path to it', async () => {
  expect(Object.values(await pathsOf(kernels, '--filter=conv')).sort()).toEqual([100, 1000]);
  expect(Object.keys(await pathsOf(kernels, '--filter=upload'))).toEqual([
    expect.stringMatching(/^request > conv /),
  ]);
});

test.each([
  ['varied', writeVariedTrace(file('varied'))],
  ['long', writeLongTrace(file('long'), 20_000)],
  ['awkward', writeAwkwardKernelTrace(file('awkward'))],
])("the samples of the trace %s add up to the report's GPU time", async (_, trace) => {
  expect((await pprof(trace, ['-top'])).text).toContain(` of ${(await reportOf(trace)).totalNs}ns total`);
});

test('a zone inside another of its name takes only its own work', async () => {
  const trace = writeTrace(file('recursive'), (addProcess) => {
    const work = (start, end) => ({ name: 'blur', start, end });
    const inner = { name: 'draw', kind: 'label', start: 10, end: 30, zones: [work(10, 30)] };
    const outer = {
      name: 'draw',
      kind: 'label',
      start: 0,
      end: 75,
      zones: [work(0, 10), inner, work(30, 70)],
    };
    addProcess().submit({ start: 0, end: 77, zones: [outer] });
  });
  expect(await pathsOf(trace)).toEqual({ 'draw > blur': 50, 'draw > draw > blur': 20, draw: 5, submit: 2 });
});

test("untimed work has the table's estimate, in its own zones, and is marked", async () => {
  const trace = writeSampledTrace(file('sampled'));
  const { zones } = await reportOf(trace);
  const paths = await pathsOf(trace);
  expect(Object.keys(paths).sort()).toEqual(['token > first > blur', 'token > second > blur']);
  expect(sum(Object.values(paths))).toBeCloseTo(zones.find(({ name }) => name === 'blur').totalNs, -1);
  expect(paths['token > second > blur'] / paths['token > first > blur']).toBeCloseTo(3, 0);
  expect((await pprof(trace, ['-top'])).text).toMatch(/are estimates\.\nType: gpu_estimated/);
});

test('zones that are nested very deep lose no time, and a warning says that paths are cut', async () => {
  const trace = writeTrace(file('nested'), (addProcess) => nestedWindows(addProcess, 600));
  const { text, warnings } = await pprof(trace, ['-top']);
  expect(text).toContain(' of 3000ns total');
  expect(warnings).toContain('nested more than 512 deep');
});

test('it says when it was taken, and what its period counts', async () => {
  const wallNs = BigInt(Date.UTC(2026, 0, 2, 12)) * 1_000_000n;
  const trace = writeTrace(file('dated'), (add) => add({ wallNs }).submit({ start: 5e9, end: 6e9 }));
  const { text } = await pprof(trace, ['-raw']);
  expect(text).toMatch(/^PeriodType: gpu nanoseconds\nPeriod: 1\nTime: 2026-01-0\d \d\d:\d\d:05 /m);
});
