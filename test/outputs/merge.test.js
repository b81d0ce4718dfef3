const fs = require('node:fs');
const { MS, file, refusal, submit, trace } = require('../support/outputs/timed-work');
const { runCli } = require('../support/process');
const { readPerfetto } = require('./support/perfetto-reader');

/** The traces begin at this hrtime, which is noon UTC. */
const START_US = 5_000_000_000;
const CLOCKS = { originNs: BigInt(START_US) * 1000n, wallNs: BigInt(Date.UTC(2025, 0, 31, 12) * MS) };
const work = (app) => [0, 100, 200].forEach((now) => submit(app, now, [['blur', 50]]));
const one = trace(work, CLOCKS);
const two = trace((app, add) => [app, add({ ...CLOCKS, pid: 200 })].forEach(work), CLOCKS);

function save(name, json) {
  fs.writeFileSync(file(name), JSON.stringify(json));
  return file(name);
}

/** The merged events that have a time, counted from the start of the trace. */
async function merge(path, name, json, flags = [], env = {}) {
  const args = ['report', path, '--format=chrome', '--merge', save(name, json), ...flags];
  const { status, stdout, stderr } = await runCli(args, { env });
  expect(status).toBe(0);
  const events = JSON.parse(stdout).traceEvents.filter(
    ({ ph, tid, cat }) => ph !== 'M' && tid < 1e9 && cat !== 'part',
  );
  return { stderr, events: events.map((event) => ({ ...event, ts: event.ts - START_US })) };
}

describe('a CPU profile', () => {
  const node = (id, functionName, children, url = '') => ({
    id,
    callFrame: { functionName, url, lineNumber: 9 },
    children,
  });
  const profile = {
    nodes: [
      node(1, '(root)', [2, 4]),
      node(2, 'main', [3], 'file:///app.js'),
      node(3, ''),
      node(4, '(idle)'),
    ],
    startTime: START_US,
    endTime: START_US + 600,
    // The last two are out of order.
    samples: [3, 3, 2, 3, 4],
    timeDeltas: [100, 100, 100, 200, -100],
  };
  const name = 'CPU.20250131.120000.200.0.001.cpuprofile';

  test('becomes nested stacks in the process that its name gives', async () => {
    expect(await merge(two, name, profile)).toMatchObject({
      stderr: '',
      events: [
        { name: 'main', pid: 200, ts: 100, dur: 300, args: { source: 'file:///app.js:10' } },
        { name: '(anonymous)', ts: 100, dur: 200 },
        { name: 'main', ts: 500, dur: 100 },
        { name: '(anonymous)', ts: 500, dur: 100 },
      ],
    });
    await runCli(['report', two, '--merge', file(name), '-o', file('cpu.pftrace')]);
    const { slices } = readPerfetto(fs.readFileSync(file('cpu.pftrace')));
    const levels = (wanted) => slices.filter((slice) => slice.name === wanted).map(({ level }) => level);
    expect([levels('main'), levels('(anonymous)')]).toEqual([
      [0, 0],
      [1, 1],
    ]);
  });

  test('under another name goes to the only process, or to one of its own', async () => {
    expect((await merge(one, 'a.cpuprofile', profile)).events[0].pid).toBe(100);
    const { events, stderr } = await merge(two, 'a.cpuprofile', profile);
    expect([100, 200]).not.toContain(events[0].pid);
    expect(stderr).toContain('a process of its own');
  });

  test.each([
    [{ timeDeltas: undefined }, 'without a time for each sample'],
    [{ nodes: [null] }, 'malformed'],
    [{ startTime: 'now' }, 'not a number'],
    [{ samples: [3, 3, 2, 3, 9] }, 'does not list'],
  ])('with %j is refused', async (fault, text) => {
    const path = save('bad.cpuprofile', { ...profile, ...fault });
    expect(await runCli(['report', one, '--format=chrome', '--merge', path])).toMatchObject(refusal(text));
  });
});

describe("onnxruntime's profile", () => {
  const profile = (pid = 100) => [
    { cat: 'Session', pid, tid: pid, ts: 120_000, dur: 60_000, ph: 'X', name: 'model_run' },
    { cat: 'Api', pid: -1, tid: -1, ts: 121_000, dur: 50_000, ph: 'X', name: 'node&MatMul&MatMul' },
  ];

  test.each(['2025-01-31_11-59-59_975', '2025-01-31_17-44-59_975', '2025-02-01_00-59-59_975'])(
    'is placed by the time %s in its name',
    async (time) => {
      expect(await merge(one, `ort_${time}.json`, profile())).toMatchObject({
        events: [{ name: 'model_run', ts: 95_500, dur: 60_000 }],
        stderr: expect.stringContaining('may be off by a millisecond'),
      });
    },
  );

  test('in a long trace is placed in the local time zone, if that fits', async () => {
    const long = trace((app) => [0, 3_600_000].forEach((now) => submit(app, now, [['blur', 50]])), CLOCKS);
    const inZone = (TZ) => merge(long, 'ort_2025-01-31_13-00-01_000.json', profile(), [], { TZ });
    expect((await inZone('Europe/Paris')).events).toMatchObject([{ ts: 1_120_500 }]);
    expect(await inZone('Asia/Tokyo')).toEqual({ events: [], stderr: expect.stringContaining('Set TZ') });
  });

  test.each([
    ['ort.json', 100, 'Keep the name'],
    ['ort_2025-01-31_12-00-00.json', 100, 'only to the second'],
    ['ort_2025-01-31_12-05-00_000.json', 100, 'is not that of the trace'],
    ['ort_2025-01-31_12-00-00_000.json', 7, 'its process is not in the trace'],
  ])('%s of pid %i is left out', async (name, pid, why) => {
    expect(await merge(one, name, profile(pid))).toEqual({
      events: [],
      stderr: expect.stringContaining(why),
    });
  });
});

test.each([
  [100, START_US - 5e6, /^$/],
  [7, START_US - 5e6, /lie 5.00 s before the trace begins/],
  [100, 0, /lie 5000 s before the trace begins/],
  [100, START_US + 100e6, /lie 99.8 s after the trace ends/],
  [100, 'never', /Left out: 1.*\n.*adds nothing/],
])('an event of pid %i at %s gets the warning %s', async (pid, ts, warning) => {
  expect((await merge(one, 'events.json', [{ ph: 'I', name: 'mark', pid, tid: 1, ts }])).stderr).toMatch(
    warning,
  );
});

test('a part keeps the merged events that overlap it, with both their ends', async () => {
  const event = (ph, name, ms) => ({ ph, name, pid: 100, tid: 1, ts: START_US + 1000 * ms });
  const all = [
    event('B', 'long', 0),
    event('B', 'early', 1),
    event('E', 'early', 2),
    event('I', 'in', 120),
    event('E', 'long', 240),
    event('I', 'late', 245),
  ];
  const { events } = await merge(one, 'events.json', all, ['--from=90ms', '--to=150ms']);
  expect(events.map(({ ph, name }) => `${ph} ${name}`)).toEqual(['B long', 'I in', 'E long']);
});
