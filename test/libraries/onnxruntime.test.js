const fs = require('node:fs');
const path = require('node:path');
const { condaLavapipe, swiftShader } = require('../support/drivers');
const { TRACE } = require('../support/run/run');
const { traceProgram, untraced } = require('./support');

/** The last node has no name, so its type stands for it. */
const operators = (prefix = '') => [
  ...['big_matmul', '"odd" & name', 'small_matmul'].map((name) => prefix + name),
  'Cos',
];
const runs = (count) => Array(count).fill(operators()).flat();
const program = (...args) => ['onnxruntime.js', ...args];
const named = ({ labels }) => labels.filter(Boolean);
const CLEAN = { notes: [], files: [TRACE], temporaryFiles: [], complete: true, dropped: 0 };

test.each([
  ['lavapipe', condaLavapipe],
  ['SwiftShader', swiftShader],
])('names each dispatch on %s, and changes no result', async (_, driver) => {
  const run = await traceProgram(program('plain'), { driver });
  expect(run).toMatchObject({ ...(await untraced(program('plain'), driver)), ...CLEAN, top: 'big_matmul' });
  expect(named(run)).toEqual(runs(3));
  const times = ({ startNs, durationNs }) => [startNs, durationNs];
  expect(run.zones.filter(({ kind }) => kind === 'label').map(times)).toEqual(
    run.work.filter(({ label }) => label).map(({ zone }) => times(zone)),
  );
});

test('works in an ES module that never releases its session', async () => {
  const run = await traceProgram(['onnxruntime.mjs']);
  expect(run).toMatchObject({ status: 0, ...CLEAN });
  expect(named(run)).toEqual(runs(1));
});

test('works in a worker', async () => {
  const run = await traceProgram(program('worker'));
  expect(run).toMatchObject({ status: 0, ...CLEAN });
  expect(named(run)).toEqual(runs(3));
});

test.each([
  ['a second thread', 'threads'],
  ['a Worker with an env of its own', 'ownEnv'],
])('stops profiling when %s comes, because their runs would throw', async (_, way) => {
  const run = await traceProgram(program(way));
  expect(run.status).toBe(0);
  expect(run.stdout.trim().split('\n')).toHaveLength(62);
  expect(run.notes).toContainEqual(expect.stringContaining('several threads use it'));
  const [first, rest] = [named(run).slice(0, 8), named(run).slice(8)];
  expect(first).toEqual([...operators('main/'), ...operators('main/')]);
  expect(rest).toEqual(runs(rest.length / 4));
});

test('changes no error, and goes on after one', async () => {
  const run = await traceProgram(program('errors'));
  expect(run).toMatchObject({ ...(await untraced(program('errors'))), ...CLEAN });
  expect(named(run)).toEqual(runs(2));
});

test('keeps apart two sessions that take turns with the same kernels', async () => {
  const run = await traceProgram(program('sessions'));
  expect(run).toMatchObject({ status: 0, ...CLEAN });
  expect(named(run)).toEqual(['a/', 'b/', 'a/', 'b/'].flatMap((prefix) => operators(prefix)));
});

test("leaves the program's own profile as it would be, and uses it", async () => {
  const run = await traceProgram(program('ownProfile'));
  expect(run).toMatchObject({
    status: 0,
    notes: [],
    files: [TRACE, expect.stringMatching(/^own_.*\.json$/)],
  });
  expect(run.stderr).not.toContain('the tracer had onnxruntime profile');
  expect(fs.readFileSync(path.join(run.cwd, run.files[1]), 'utf8').match(/"model_run"/g)).toHaveLength(2);
  expect(named(run)).toEqual(runs(3));
});

test('names the runs after the profile that repeat one in it, and no others', async () => {
  const run = await traceProgram(program('long', '40'));
  expect(named(run)).toEqual(runs(40));
  expect(run.notes).toEqual([expect.stringMatching(/in 1 of 41 runs, because only the first runs/)]);
  expect(run.zones.filter(({ name }) => name === 'copyQueryResults')).toHaveLength(32);
  expect(run.stderr).toContain('the tracer had onnxruntime profile 32 of its 41 runs');
});

test('names the runs after a delay', async () => {
  const run = await traceProgram(program('late'), { flags: ['--delay', '5'] });
  expect(run).toMatchObject({ status: 0, notes: [] });
  // On a slow machine, the first two runs are not over before the delay is.
  expect([runs(3), runs(4), runs(5)]).toContainEqual(named(run));
});

test('names the newest runs of a trace that has lost the profiled ones', async () => {
  const run = await traceProgram(program('long', '400'), {
    flags: ['--max-size', '64kB', '--keep', 'newest'],
  });
  expect(run).toMatchObject({ status: 0, files: [TRACE] });
  expect(run.zones.map(({ name }) => name)).not.toContain('copyQueryResults');
  expect(named(run).length).toBeGreaterThan(40);
  expect(named(run)).toEqual(runs(named(run).length / 4));
  expect(run.warnings.join()).not.toMatch(/damaged/);
});

test('a process that is killed has names only if its profile had been written', async () => {
  const early = await traceProgram(program('killed', '2'));
  expect(early).toMatchObject({ signal: 'SIGKILL', temporaryFiles: [] });
  expect(named(early)).toEqual([]);
  expect(early.notes).toEqual([
    expect.stringMatching(/in 2 of 2 runs, because the session's profile was not/),
  ]);
  expect(named(await traceProgram(program('killed', '35')))).toEqual(runs(35));
});

test('a coarser detail takes no profile, and says what is needed', async () => {
  const run = await traceProgram(['onnxruntime.mjs'], { flags: ['--detail', 'barrier'] });
  expect(run).toMatchObject({ status: 0, notes: [expect.stringContaining('--detail dispatch')] });
  expect(run.zones.filter(({ kind }) => kind === 'label')).toEqual([]);
});

test('a changed library costs the names and nothing else', async () => {
  const run = await traceProgram(program('changed'));
  expect(run).toMatchObject(await untraced(program('changed')));
  expect(run.notes).toEqual([expect.stringMatching(/onnxruntime .* no method endProfiling\(\)/)]);
  expect(run.labels.length).toBeGreaterThanOrEqual(8);
  expect(named(run)).toEqual([]);
});

test.each([
  ['darwin', 'on macOS that uses Metal'],
  ['win32', 'on Windows that uses Direct3D 12'],
])('on %s it takes no profile, and says why', async (platform, reason) => {
  const run = await traceProgram(program('elsewhere', platform));
  expect(run).toMatchObject({ status: 0, notes: [expect.stringContaining(reason)] });
  expect(run.zones.map(({ name }) => name)).not.toContain('copyQueryResults');
});
