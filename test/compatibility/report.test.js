// `gpu-tracer report` and `gpu-tracer tracy`, and the events of `gpu-tracer/measures`.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { capture } = require('../support/outputs/tracy-viewer');
const { nvidia } = require('../support/run/stand-ins');
const { simulated } = require('../support/simulated/driver');
const { freePort } = require('./support/ports');
const { Project, app } = require('./support/project');

const project = new Project();
const number = expect.any(Number);
const containing = (fields) => expect.objectContaining(fields);
const report = async (...args) => (await project.run(['report', ...args])).stdout;

let pid;
beforeAll(async () => {
  const [node, ...rest] = app('measured');
  const command = [node, '--require', 'gpu-tracer/measures', ...rest];
  const { stdout } = await project.run(
    ['run', '-o', 'app.gputrace', '--counters=power,energy', '--host-name', '--', ...command],
    nvidia().env,
  );
  ({ pid } = JSON.parse(stdout));
});

test('the JSON has every field, and --filter chooses its rows', async () => {
  const times = ['totalNs', 'selfNs', 'meanNs', 'medianNs', 'p95Ns', 'minNs', 'maxNs'].map((key) => [
    key,
    30_000,
  ]);
  const sampled = { device: 'H200', gpu: expect.any(String), samples: number, durationNs: number };
  const json = await project.report('app.gputrace', '--filter', 'blu');
  expect(json).toMatchObject({
    zones: [{ name: 'blur', kind: 'dispatch', count: 1, ...Object.fromEntries(times) }],
    totalNs: 40_000,
    processes: [{ pid, command: expect.stringContaining('app.js') }],
    counters: [
      { ...sampled, name: 'power', unit: 'W', mean: expect.closeTo(412.5), peak: 412.5, total: null },
      { ...sampled, name: 'energy', unit: 'J', mean: null, peak: null, total: number },
    ],
    findings: [
      {
        type: 'busy',
        message: expect.any(String),
        pid,
        queue: 'graphics 0.0',
        busyNs: 40_000,
        spanNs: 40_000,
      },
    ],
    dropped: 0,
    complete: true,
    warnings: [],
  });
});

test('each type of finding has its figures', async () => {
  await project.trace('findings.gputrace', 'findings', simulated({ families: ['7:5:64'] }));
  const { findings } = await project.report('findings.gputrace');
  const first = (type) => findings.find((finding) => finding.type === type);
  expect(first('idle')).toMatchObject({
    pid: number,
    queue: 'graphics 0.0',
    idleNs: number,
    waitingForHostNs: number,
  });
  expect(first('idle').longest[0]).toMatchObject({ afterNs: expect.closeTo(5e6, -4), waitingForHost: true });
  expect(first('idle').longest[0].durationNs).toBeGreaterThan(99e9);
  expect(first('otherQueues')).toMatchObject({ count: 2, busyNs: 4000 });
  expect(first('slowFirstRun')).toMatchObject({
    name: 'compiled',
    kind: 'dispatch',
    firstNs: expect.closeTo(5e6, -3),
    slowRuns: 1,
    slowNs: expect.closeTo(5e6, -3),
    laterMeanNs: expect.closeTo(1000, 0),
  });
  expect(first('shortZones')).toMatchObject({ count: 34, of: 35, underNs: 5000, detail: 'barrier' });
});

test("a trace of the first release, from another host, is summed with today's and gives host fields", async () => {
  const old = path.join(__dirname, '../fixtures/v1.gputrace');
  const [alone, both] = [await project.report(old), await project.report(old, 'app.gputrace')];
  expect(alone.totalNs).toBeGreaterThan(0);
  expect(both.totalNs).toBeCloseTo(alone.totalNs + 40_000);
  const host = os.hostname();
  expect(both.processes).toContainEqual(containing({ pid, host }));
  expect(both.counters).toContainEqual(containing({ device: 'H200', host }));
  expect(both.findings).toContainEqual(containing({ type: 'busy', pid, host }));
});

test('the table is the default', async () => {
  const table = await report('app.gputrace');
  expect(table).toMatch(/^name +kind +count +total +self +share +median +p95/m);
  expect(table).toMatch(/^blur +dispatch +1 +30\.0 µs +30\.0 µs +75%/m);
});

test('the CSV has every column in its place', async () => {
  const [header, ...rows] = (await report('app.gputrace', '--format', 'csv'))
    .split('\n')
    .map((line) => line.split(','));
  const columns =
    'name kind pid queue id parentId depth frame submitNs startNs endNs durationNs busyNs selfNs shared ' +
    'groupsX groupsY groupsZ file line host';
  expect(header.slice(0, 21)).toEqual(columns.split(' '));
  const digits = expect.stringMatching(/^\d+$/);
  expect(rows.find(([name]) => name === 'blur').slice(0, 21)).toEqual([
    ...['blur', 'dispatch', `${pid}`, 'graphics 0.0', digits, digits, '2', '0', digits, digits, digits],
    ...['30000', '30000', '30000', 'false', '30000', '2', '1', '', '', os.hostname()],
  ]);
});

test.each([
  ['table', 'out.txt', /^name +kind/],
  ['json', 'out.json', /^{[^]*"totalNs": 40000/],
  ['csv', 'out.csv', /^name,kind/],
  ['html', 'out.html', /^<!doctype html>/i],
  ['perfetto', 'out.pftrace', /^\n[^]*sharpen/],
  ['perfetto', 'out.perfetto-trace', /^\n[^]*sharpen/],
])('--format %s writes what the name %s chooses', async (format, file, pattern) => {
  await Promise.all([
    report('app.gputrace', '-o', file),
    report('app.gputrace', '--format', format, '--output', `${file}.named`),
  ]);
  expect(project.read(file)).toMatch(pattern);
  expect(project.read(`${file}.named`)).toBe(project.read(file));
});

test('--merge puts marks, measures and other events on the timeline, around the GPU work', async () => {
  project.write('other.json', JSON.stringify([{ name: 'other event', ph: 'I', ts: 1, pid, tid: pid }]));
  const merges = ['--merge', `node_measures.${pid}.json`, '--merge', 'other.json'];
  const { traceEvents } = JSON.parse(await report('app.gputrace', '--format', 'chrome', ...merges));
  const events = (name) => traceEvents.filter((event) => event.name === name);
  const [[blur], [begin, end]] = [events('blur'), events('all work')];
  expect(blur).toMatchObject({ ph: 'X', pid, dur: expect.closeTo(30) });
  expect([begin, end]).toMatchObject([
    { ph: 'b', cat: 'performance', pid },
    { ph: 'e', cat: 'performance', pid },
  ]);
  expect(begin.ts).toBeLessThan(blur.ts);
  expect(end.ts).toBeGreaterThan(blur.ts + blur.dur);
  expect([...events('begun'), ...events('other event')]).toMatchObject([
    { ph: 'I', ts: begin.ts },
    { ph: 'I' },
  ]);

  await report('app.gputrace', '-o', 'merged.pftrace', ...merges);
  expect(fs.readFileSync(project.path('merged.pftrace')).includes('all work')).toBe(true);
});

test('a file of events that cannot be read ends it with status 2', async () => {
  project.write('bad.json', 'no events');
  expect(
    await project.start(['report', 'app.gputrace', '--format=chrome', '--merge=bad.json']).done,
  ).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('bad.json'),
  });
});

test.each([
  ['--port and --host', 76, (port) => [['--port', `${port}`, '--host', '127.0.0.1'], {}]],
  ['TRACY_PORT', 82, (port) => [[], { TRACY_PORT: `${port}` }]],
])('tracy, with %s, serves a viewer of protocol %i and exits', async (_, version, settings) => {
  const port = await freePort();
  const [flags, env] = settings(port);
  const { done, waitFor } = project.start(['tracy', 'app.gputrace', ...flags], env);
  await waitFor(new RegExp(`127\\.0\\.0\\.1:${port}`));
  expect((await capture(port, { version })).gpuZones).toContainEqual(
    containing({ name: 'blur', duration: 30_000 }),
  );
  expect((await done).status).toBe(0);
});
