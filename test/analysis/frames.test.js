const fs = require('node:fs');
const { MS, file, refusal, reportOf, submit, trace } = require('../support/outputs/timed-work');
const { runCli } = require('../support/process');

/** Frames 1 to 20 take 10 ms, with 2 ms of GPU time. Frame 7 draws four times, and frame 12 waits for a compiler. */
const game = trace((app) => {
  app.thread(1, 'main');
  submit(app, 0, [['load', 500]]);
  let now = 1000;
  for (let frame = 1; frame <= 20; frame++) {
    app.frame(now * MS);
    submit(app, now, [['sky', 1], ...Array(frame === 7 ? 4 : 1).fill(['draw', frame === 7 ? 5 : 1])]);
    app.hostSpan({ thread: 1, name: 'wait', start: now * MS, end: (now + 2) * MS });
    if (frame === 12)
      app.hostSpan({ thread: 1, name: 'compile\n', start: (now + 3) * MS, end: (now + 43) * MS });
    now += { 7: 25, 12: 50 }[frame] ?? 10;
  }
  app.frame(now * MS);
  submit(app, now, [['unfinished', 900]]);
});

test('only whole frames count, and their findings come last', async () => {
  const { findings } = await reportOf(game);
  expect(findings[0].type).toBe('busy');
  expect(findings.at(-1)).toMatchObject({
    type: 'frames',
    pid: 100,
    count: 20,
    interval: { medianNs: 10 * MS, p95Ns: expect.closeTo(26.25 * MS), worstNs: 50 * MS, worstFrame: 12 },
    gpu: { medianNs: 2 * MS, p99Ns: expect.closeTo(17.39 * MS), worstNs: 21 * MS, worstFrame: 7 },
  });
});

test('a budget counts the frames over it, and says what the worst held', async () => {
  const { found } = await reportOf(game, '--frame-budget', '16.7ms');
  expect(found('frameBudget')).toMatchObject([{ budgetNs: 16.7 * MS, count: 2, of: 20, gpuCount: 1 }]);
  expect(found('slowFrame')).toMatchObject([
    { frame: 12, extras: [{ name: 'compile\n', kind: 'hostSpan', totalNs: 40 * MS, typicalCount: 0 }] },
    { frame: 7, extras: [{ name: 'draw', count: 4, totalNs: 20 * MS, typicalCount: 1, typicalNs: MS }] },
  ]);
  const { stdout } = await runCli(['report', game, '--frame-budget=16.7ms']);
  expect(stdout).toContain('2 of 20 frames (10%) went over the budget of 16.7 ms, 1 of them in GPU time.');
  expect(stdout).toContain('It held "compile\\x0a" on the host for 40.0 ms (typically none).');
  expect(stdout).toContain('It held "draw" on the GPU for 20.0 ms in 4 runs (typically 1.00 ms in 1).');
});

test("a profiler's samples are marked as estimates", async () => {
  const sampled = trace((app) => {
    app.thread(1, 'main');
    for (const now of [0, 10, 20, 60]) app.frame(now * MS);
    app.hostSpan({
      thread: 1,
      name: 'JavaScript',
      start: 25 * MS,
      end: 55 * MS,
      attributes: { activity: 8 },
    });
  });
  const [slow] = (await reportOf(sampled, '--frame-budget=20ms')).found('slowFrame');
  expect(slow.extras).toMatchObject([{ kind: 'samples', totalNs: 30 * MS }]);
  expect(slow.message).toContain('"JavaScript" on the host for about 30.0 ms (typically none)');
});

test('queues that overlap count once, and each process has its own frames', async () => {
  const { found } = await reportOf(
    trace((app, add) => {
      const other = add({ pid: 200 });
      for (const now of [0, 10, 20]) {
        app.frame(now * MS);
        submit(app, now + 1, [['draw', 4]]);
        submit(app, now + 3, [['physics', 4]], { queue: 'compute' });
        other.frame(2 * now * MS);
        submit(other, 2 * now + 1, [['draw', 1]]);
      }
    }),
  );
  expect(found('frames')).toMatchObject([
    { pid: 100, count: 2, interval: { medianNs: 10 * MS }, gpu: { medianNs: 6 * MS } },
    {
      pid: 200,
      message: expect.stringContaining('(pid 200)'),
      interval: { medianNs: 20 * MS },
      gpu: { medianNs: MS },
    },
  ]);
});

test('a killed process does not count the frames whose work is missing', async () => {
  const killed = trace((app) => {
    for (let frame = 1; frame <= 8; frame++) {
      app.frame(10 * frame * MS);
      if (frame <= 4) submit(app, 10 * frame, [['draw', 3]]);
    }
    app.end = () => {};
  });
  expect((await reportOf(killed)).found('frames')).toMatchObject([{ count: 3, gpu: { medianNs: 3 * MS } }]);
});

test('work that is timed only as one long window gives no GPU time', async () => {
  const coarse = trace(
    (app) => {
      const id = app.beginWindow('all', 0);
      for (let frame = 1; frame <= 4; frame++) {
        app.frame(10 * frame * MS);
        submit(app, 10 * frame, [], { end: (10 * frame + 3) * MS });
      }
      app.endWindow(id, 50 * MS);
    },
    { detail: 'zones' },
  );
  expect((await reportOf(coarse)).found('frames')).toMatchObject([{ count: 3, gpu: null }]);
});

test('frames that are too many to keep open are all counted', async () => {
  const long = trace((app) => {
    for (let frame = 1; frame <= 15_000; frame++) {
      app.frame(10 * frame * MS);
      submit(app, 10 * frame, [['draw', frame === 5 ? 9 : 1]]);
    }
  });
  const { found } = await reportOf(long, '--frame-budget=5ms');
  expect(found('frames')).toMatchObject([{ count: 14_999, gpu: { medianNs: MS, worstFrame: 5 } }]);
  expect(found('frameBudget')).toMatchObject([{ count: 14_999, gpuCount: 1 }]);
  expect(found('slowFrame')[0].estimated).toBe(true);
  const early = await reportOf(long, '--from=frame:4', '--to=frame:6');
  expect(early.found('frames')).toMatchObject([{ count: 3, gpu: { worstFrame: 5 } }]);
});

test('a budget that can have no effect is explained', async () => {
  const frameless = trace((app) => submit(app, 0, [['draw', 1]]));
  expect((await reportOf(frameless, '--frame-budget=1ms')).warnings).toEqual([
    expect.stringContaining('tracer.frame()'),
  ]);
  expect(await runCli(['report', game, '--frame-budget=16.7'])).toMatchObject(refusal('with its unit'));
  expect(await runCli(['report', game, '--frame-budget=1ms', '-o', file('a.csv')])).toMatchObject(
    refusal('no findings'),
  );
  expect(fs.existsSync(file('a.csv'))).toBe(false);
});
