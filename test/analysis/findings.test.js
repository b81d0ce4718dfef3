const path = require('node:path');
const { openTrace } = require('../..');
const { writeTrace } = require('../support/outputs/trace-writer');
const { temporaryDirectory } = require('../support/process');

const file = path.join(temporaryDirectory(), 'findings.gputrace');
const MS = 1e6;

/** verdict.test.js tests these two. */
const withoutVerdict = (list) => list.filter(({ type }) => type !== 'verdict' && type !== 'causes');

const findingsOf = async (trace) => withoutVerdict((await (await openTrace(trace)).report()).findings);

/** The findings, by type, of the trace of one process that `fill` writes. */
async function find(fill, options) {
  writeTrace(file, (add) => fill(add(options)));
  return Object.fromEntries((await findingsOf(file)).map((finding) => [finding.type, finding]));
}

/** One submission of zones that last this long each, back to back. */
function run(app, durations, zone) {
  let now = 1000;
  const zones = durations.map((duration) => ({
    name: 'blur',
    start: now,
    end: (now += duration),
    groups: [8, 1, 1],
    ...zone,
  }));
  app.submit({ start: 1000, end: now, zones });
}

test('a queue that is always busy has only that said of it', async () => {
  const found = await find((app) => run(app, [MS, MS, MS, MS]));
  expect(found).toEqual({
    busy: {
      type: 'busy',
      message: 'main was busy for 100% of 4.00 ms.',
      pid: 100,
      queue: 'main',
      busyNs: 4 * MS,
      spanNs: 4 * MS,
      processSpanNs: 4 * MS,
    },
  });
});

test('idle gaps are ranked, and told apart by whether the host had submitted', async () => {
  const { busy, idle } = await find((app) => {
    // A window around everything must not hide the gaps.
    const window = app.beginWindow('all', 0);
    app.submit({ start: 1 * MS, end: 2 * MS });
    app.submit({ submitted: 7.5 * MS, start: 8 * MS, end: 9 * MS });
    app.submit({ submitted: 8.5 * MS, start: 12 * MS, end: 13 * MS });
    app.submit({ start: 13.5 * MS, end: 14 * MS });
    app.submit({ start: 15 * MS, end: 21 * MS });
    app.endWindow(window, 22 * MS);
  });
  expect(busy).toMatchObject({ busyNs: 9.5 * MS, spanNs: 20 * MS });
  expect(idle).toMatchObject({
    idleNs: 10.5 * MS,
    waitingForHostNs: 7 * MS,
    longest: [
      { afterNs: 2 * MS, durationNs: 6 * MS, waitingForHost: true },
      { afterNs: 9 * MS, durationNs: 3 * MS, waitingForHost: false },
      { afterNs: 14 * MS, durationNs: 1 * MS, waitingForHost: true },
    ],
    message:
      'It sat idle for 10.5 ms, 67% of that waiting for the host to submit. Longest gaps: 6.00 ms at 2.00 ms ' +
      '(unknown), 3.00 ms at 9.00 ms (unknown, already submitted), 1.00 ms at 14.0 ms (unknown).',
  });
});

test("the longest gap is named first, also if it lies before a queue's first work", async () => {
  const { idle } = await find((app) => {
    app.submit({ submitted: 0, start: 40 * MS, end: 41 * MS });
    app.submit({ start: 49 * MS, end: 50 * MS });
  });
  expect(idle).toMatchObject({ longestOfAll: { durationNs: 40 * MS }, longest: [{ durationNs: 8 * MS }] });
  expect(idle.message).toMatch(
    /longest gap came before its first work: 40\.0 ms .* between its submissions: 8\.00 ms/,
  );
});

test("where only the program's zones are timed, the rest is not called idle", async () => {
  const { busy, idle } = await find(
    (app) => {
      for (const start of [MS, 5 * MS]) {
        app.submit({
          start,
          end: start + 3 * MS,
          zones: [{ name: 'own', kind: 'zone', start, end: start + MS }],
        });
      }
    },
    { detail: 'zones' },
  );
  expect(busy.message).toBe("main was inside the program's zones for 40% of 5.00 ms.");
  expect(idle.message).toMatch(/^It was between zones for 3.00 ms/);
});

test('a first run far slower than the rest is named', async () => {
  const { slowFirstRun } = await find((app) => run(app, [50 * MS, MS, 3 * MS], { name: 'a\nb' }));
  expect(slowFirstRun).toMatchObject({
    name: 'a\nb',
    kind: 'dispatch',
    firstNs: 50 * MS,
    laterMeanNs: 2 * MS,
  });
  expect(slowFirstRun.message).toMatch(/^"a\\x0ab" took 50.0 ms the first time, then 2.00 ms on average/);
});

test('a first run that was, or may have been, larger than the rest is not', async () => {
  const larger = await find((app) => {
    run(app, [50 * MS], { groups: [400, 1, 1] });
    run(app, [MS, MS, MS]);
  });
  const copy = await find((app) => run(app, [50 * MS, MS, MS, MS], { kind: 'copy', groups: undefined }));
  const indirect = await find((app) => run(app, [50 * MS, MS, MS, MS], { groups: undefined }));
  for (const found of [larger, copy, indirect]) expect(Object.keys(found)).toEqual(['busy']);
});

test('several early runs are named too, as when one name stands for two pipelines', async () => {
  const { slowFirstRun } = await find((app) => run(app, [50 * MS, MS, 45 * MS, ...Array(9).fill(MS)]));
  expect(slowFirstRun).toMatchObject({ firstNs: 50 * MS, slowRuns: 2, slowNs: 95 * MS, laterMeanNs: MS });
  expect(slowFirstRun.message).toContain('took 95.0 ms over 2 of its first 4 executions, then 1.00 ms');
});

test.each([
  ['later runs are as slow', [50 * MS, ...Array(50).fill(MS), 45 * MS]],
  ['only the second is slow', [MS, 50 * MS, ...Array(50).fill(MS)]],
  ['it is slower by microseconds', [100_000, 10_000, 10_000]],
  ['there is one other run to go by', [50 * MS, MS]],
])('a first run is not named when %s', async (_, durations) => {
  expect(await find((app) => run(app, durations))).not.toHaveProperty('slowFirstRun');
});

test.each([
  ['dispatch', 'barrier', 'use detail "barrier"'],
  ['draw', 'dispatch', 'use detail "dispatch"'],
  ['barrier', 'submit', 'use detail "submit"'],
  ['zone', null, 'Put more work in each zone'],
])('when most %s zones are too short to time, it says what to use', async (kind, detail, advice) => {
  const { shortZones } = await find((app) => run(app, [...Array(30).fill(3000), MS], { kind }));
  expect(shortZones).toMatchObject({ count: 30, of: 31, detail, message: expect.stringContaining(advice) });
});

test('a minority of short zones is not remarked on, and an empty trace has no findings', async () => {
  const durations = [...Array(40).fill(MS), ...Array(30).fill(3000)];
  expect(await find((app) => run(app, durations))).not.toHaveProperty('shortZones');
  expect(await find(() => {})).toEqual({});
});

test('of many queues, the busiest get a line each, and one line sums up the rest', async () => {
  writeTrace(file, (add) => {
    const app = add();
    for (let i = 1; i <= 40; i++) app.submit({ queue: `q${i}`, start: 0, end: i * MS });
  });
  expect(await findingsOf(file)).toMatchObject([
    { queue: 'q40' },
    { queue: 'q39' },
    { queue: 'q38' },
    {
      type: 'otherQueues',
      count: 37,
      busyNs: 703 * MS,
      message: expect.stringMatching(/^37 more .* 703 ms/),
    },
  ]);
});
