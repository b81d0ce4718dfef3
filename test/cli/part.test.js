const fs = require('node:fs');
const { MS, file, refusal, reportOf, submit, trace } = require('../support/outputs/timed-work');
const { cli, run, runCli } = require('../support/process');

/** From 500 ms on, frame N has one submit, at N times 100 ms on the ruler. It runs `early` before frame 5. */
function writeSteps(lateMs = 20) {
  return trace((app) => {
    app.thread(1, 'main');
    app.counter('memory', 'B', 500 * MS, 7);
    const all = app.beginWindow('all', 500 * MS);
    for (let frame = 0; frame < 10; frame++) {
      const now = 500 + 100 * frame;
      const step = app.beginWindow('step', now * MS, { parent: all });
      submit(app, now, [frame < 5 ? ['early', 10] : ['late', lateMs]]);
      app.endWindow(step, (now + 1) * MS);
      app.counter('energy', 'J', (now + 50) * MS, frame);
      app.frame((now + 90) * MS);
    }
    app.endWindow(all, 1490 * MS);
  });
}
const steps = writeSteps();

test.each([
  [['--from', '500ms'], { late: 5 }],
  [['--from', '0', '--to', '0.2'], { early: 2 }],
  [['--from', '305000 µs', '--to', '605ms'], { early: 1, late: 2 }],
  [['--from', 'frame:4', '--to', 'frame:6'], { early: 1, late: 2 }],
  [['--to', 'frame:0'], { early: 1 }],
  [['--from', 'frame:8', '--to', '1h'], { late: 2 }],
])('%j keeps whole submissions', async (flags, kernels) => {
  const submits = (kernels.early ?? 0) + (kernels.late ?? 0);
  expect((await reportOf(steps, ...flags)).counts).toEqual({ ...kernels, submit: submits, step: submits });
});

test('shares, counters and findings describe the part', async () => {
  const { totalNs, findings, found, counters } = await reportOf(steps, '--from=frame:4', '--to=frame:6');
  expect(totalNs).toBe(50 * MS);
  expect(findings[0]).toMatchObject({
    type: 'part',
    fromNs: 390 * MS,
    toNs: 690 * MS,
    traceNs: 990 * MS,
    crossingZones: 1,
  });
  expect(found('busy')).toMatchObject([{ busyNs: 50 * MS, spanNs: 220 * MS }]);
  expect(found('frames')).toMatchObject([{ count: 3, gpu: { worstFrame: 5 } }]);
  expect(counters).toMatchObject([
    { name: 'energy', samples: 3, total: 2 },
    { name: 'memory', samples: 1, peak: 7 },
  ]);
});

test('the times are those of the idle finding, in the whole trace and in the part', async () => {
  const paused = trace((app) => [500, 510, 520, 900].forEach((now) => submit(app, now, [['blur', 5]])));
  const [gap] = (await reportOf(paused)).found('idle')[0].longest;
  expect((await reportOf(paused, `--from=${gap.afterNs}ns`)).counts.blur).toBe(1);
  const { found } = await reportOf(paused, '--from=5ms');
  expect(found('part')[0].zeroNs + found('idle')[0].longest[0].afterNs).toBe(gap.afterNs);
  expect(found('part')[0].message).toContain('The times below count from 10.0 ms.');
});

test('an export holds the part and the marks that overlap it, and says which part it is', async () => {
  const flags = ['--from=frame:5', '--to=frame:5'];
  const message = expect.stringContaining('submitted from 490 ms to 590 ms');
  const csv = await runCli(['report', steps, '--format=csv', ...flags]);
  expect(csv.stdout.match(/^\w+/gm)).toEqual(['name', 'late', 'submit', 'step']);
  expect(csv.stderr).toEqual(message);
  const { traceEvents } = JSON.parse((await runCli(['report', steps, '--format=chrome', ...flags])).stdout);
  const names = (wanted) => traceEvents.filter(({ cat }) => cat === wanted).map(({ name }) => name);
  expect(names('host').sort()).toEqual(['all', 'frame', 'frame', 'step', 'submit']);
  expect(names('part')).toEqual([message]);
});

test('a part without work says where the work is', async () => {
  const flags = ['--from=120ms', '--to=150ms'];
  const advice = 'The nearest submits are at 100 ms and 200 ms.';
  expect((await reportOf(steps, ...flags)).warnings).toEqual([expect.stringContaining(advice)]);
  expect(await runCli(['diff', steps, steps, ...flags])).toMatchObject(refusal(advice));
  const empty = trace(() => {});
  expect((await reportOf(empty, '--skip-warmup')).warnings).toEqual([
    expect.stringContaining('no work was submitted'),
  ]);
});

test.each([
  [['--from=2s', '--to=1s'], 'is not before --to'],
  [['--from=frame:3', '--to=frame:2'], 'is not before --to'],
  [['--from=frame:8', '--to=100ms'], 'is at 790 ms'],
  [['--from=5'], 'after the last submit, which is at 900 ms'],
  [['--from=frame:11'], 'Give one from 0 to 10'],
  [['--to=0'], 'cannot be 0'],
  [['--from=1,5s'], 'such as frame:10'],
  [['--skip-warmup', '--to=50ms'], 'the warm-up lasts until'],
])('%j is refused before the output is touched', async (flags, text) => {
  fs.writeFileSync(file('kept.csv'), 'earlier');
  expect(await runCli(['report', steps, '-o', file('kept.csv'), ...flags])).toMatchObject(refusal(text));
  expect(fs.readFileSync(file('kept.csv'), 'utf8')).toBe('earlier');
});

test('frames need a trace that has them, and a part needs a file of a trace', async () => {
  const frameless = trace((app) => submit(app, 0, [['blur', 1]]));
  expect(await runCli(['report', frameless, '--to=frame:1'])).toMatchObject(refusal('there are none'));
  const piped = ['-c', 'cat "$2" | "$0" "$1" report /dev/stdin --skip-warmup', process.execPath, cli, steps];
  expect(await run('sh', piped)).toMatchObject(refusal('Save it to a file'));
  fs.writeFileSync(file('measured.json'), '[]');
  expect(await runCli(['diff', file('measured.json'), steps, '--from=0'])).toMatchObject(
    refusal('is not a trace'),
  );
});

test('diff compares the part of each trace, and names both', async () => {
  const diff = (...flags) => runCli(['diff', steps, writeSteps(40), ...flags]);
  const { rows, parts } = JSON.parse((await diff('--from=frame:5', '--format=json')).stdout);
  expect(rows.map(({ name, ratio }) => [name, ratio]).sort()).toEqual([
    ['late', expect.closeTo(2)],
    ['step', expect.closeTo(2)],
  ]);
  expect(parts).toMatchObject({ before: { fromNs: 490 * MS }, after: { fromNs: 490 * MS } });
  for (const format of ['table', 'markdown'])
    expect((await diff('--to=450ms', `--format=${format}`)).stdout).toMatch(
      /^Before: .*450 ms.*\n+After: .*450 ms/,
    );
});
