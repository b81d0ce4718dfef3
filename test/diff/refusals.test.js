// What a diff must not let pass.
const fs = require('node:fs');
const { runCli } = require('../support/process');
const { diff, loopOf, traceOf } = require('./support');

const blur = { name: 'blur', ns: 1000 };
const copy = { name: 'copyBuffer', ns: 1000, kind: 'copy' };

function changed(change) {
  const file = loopOf(blur, copy);
  fs.writeFileSync(file, change(fs.readFileSync(file)));
  return file;
}

/** The length of the record that a process writes last. */
const END_BYTES = 16;

describe.each([
  ['has no bytes', () => changed(() => ''), /is empty|no GPU time/],
  ['has no work', () => traceOf(() => {}), /has no GPU time to compare.*no work was submitted/],
  ['has a wrong byte', () => changed((bytes) => bytes.fill(7, 600, 601)), /is damaged/],
  ['is cut short', () => changed((bytes) => bytes.subarray(0, -200)), /is cut short/],
  [
    'is of a killed program',
    () => changed((bytes) => bytes.subarray(0, -END_BYTES)),
    /may lack its last work/,
  ],
  [
    'has another detail',
    () => traceOf((program) => program.repeat(20, blur), { detail: 'draw' }),
    /another detail .* "dispatch", "draw".* same --detail/,
  ],
  [
    'shares only a copy',
    () => loopOf({ name: 'other', ns: 1000 }, copy),
    /no kernel, zone or measurement in common/,
  ],
])('a trace that %s', (_, make, cause) => {
  test('exits 2 on either side, and among others', async () => {
    const [good, bad] = [loopOf(blur, copy), make()];
    const lists = [
      [good, bad],
      [bad, good],
      [good, '--against', loopOf(blur, copy), bad],
    ];
    for (const files of lists) {
      const { status, stderr, verdict = 'unclear' } = await diff(...files);
      expect({ status, stderr, verdict }).toEqual({
        status: 2,
        stderr: expect.stringMatching(cause),
        verdict: 'unclear',
      });
    }
  });
});

test('programs that never mark their end can be compared with each other', async () => {
  const unended = () => changed((bytes) => bytes.subarray(0, -END_BYTES));
  expect(await diff(unended(), unended())).toMatchObject({ status: 0, verdict: 'same' });
});

test('so can programs that only copy', async () => {
  expect(await diff(loopOf(copy), loopOf({ ...copy, ns: 2000 }))).toMatchObject({ status: 1 });
});

test('--per frame needs frames', async () => {
  expect(await diff(loopOf(blur), loopOf(blur), '--per=frame')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('tracer.frame()'),
  });
});

test.each(['zone', 'line', 'zone,line'])(
  'with --by %s, a row without a name is not enough in common',
  async (by) => {
    const other = traceOf((program) => program.repeat(7, { name: 'other', ns: 1000, groups: [2, 1, 1] }));
    const larger = traceOf((program) => program.repeat(7, { ...blur, groups: [2, 1, 1] }));
    expect(await diff(loopOf(blur), other, '--by', by)).toMatchObject({ status: 2 });
    expect(await diff(loopOf(blur), larger, '--by', by)).toMatchObject({ status: 0, verdict: 'faster' });
  },
);

test('it warns if other commands have no more in common than their submissions', async () => {
  const submits = (command) => traceOf((program) => program.repeat(20), { detail: 'submit', command });
  expect((await diff(submits('a'), submits('b'))).warnings).toEqual([
    expect.stringMatching(/different commands/),
  ]);
  expect((await diff(submits('a'), submits('a'))).warnings).toEqual([]);
});

test('it warns of a file that is on both sides', async () => {
  const file = loopOf(blur);
  expect((await diff(file, file)).warnings).toEqual([expect.stringContaining('compared with itself')]);
});

test('a single run that may be compiling does not pass if it more than doubles the total', async () => {
  const once = (ns) =>
    traceOf(
      (program) => {
        program.repeat(20, blur);
        program.submit({ name: 'once', ns });
      },
      { traits: { compilesAtFirstRun: 1 } },
    );
  expect(await diff(once(10_000), once(300_000))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/grew by 290 µs in kernels that ran only once.*compare/),
  });
  expect(await diff(once(10_000), once(12_000))).toMatchObject({
    status: 0,
    warnings: [expect.stringMatching(/^35% of the new total .* was not judged/)],
  });
});

describe('work without a time', () => {
  const [LIMIT, TILED, ONLY_PASSES, ENCODED_EARLIER] = [1, 13, 16, 19];
  const losing = (reason, count, work = blur) =>
    traceOf((program) => {
      program.repeat(20, work);
      program.lose(reason, count);
    });
  const copying = (mostNs, frames = 0) =>
    traceOf((program) => {
      program.submitWithUntimed({ reason: ONLY_PASSES, mostNs: 1e6 }, blur);
      for (let i = 0; i < (frames || 20); i++) {
        if (frames) program.frame();
        program.submitWithUntimed({ reason: ONLY_PASSES, mostNs }, blur);
      }
    });
  const refused = (text) => ({ status: 2, verdict: 'unclear', refusal: expect.stringContaining(text) });

  test('is refused on either side if the total lacks it', async () => {
    const partly = traceOf((program) => {
      for (let i = 0; i < 20; i++) program.submitWithUntimed({ reason: ENCODED_EARLIER }, blur);
    });
    for (const files of [
      [loopOf(blur), partly],
      [partly, loopOf(blur)],
      [partly, partly],
    ])
      expect(await diff(...files)).toMatchObject(refused('lacks the time of work that was not timed'));
  });

  test('is refused if there is more of it, unless the rest is already slower', async () => {
    expect(await diff(losing(LIMIT, 5), losing(LIMIT, 45))).toMatchObject(refused('more zones'));
    expect(await diff(losing(LIMIT, 5), losing(LIMIT, 5))).toMatchObject({ status: 0, verdict: 'same' });
    expect(await diff(loopOf(blur), losing(LIMIT, 45, { ...blur, ns: 3000 }))).toMatchObject({ status: 1 });
  });

  test('does not count if it is draws in a pass that has a time', async () => {
    expect(await diff(losing(TILED, 5), losing(TILED, 45))).toMatchObject({ status: 0, verdict: 'same' });
  });

  test('is refused if it is copies that grew, in the program or in a frame', async () => {
    expect(await diff(copying(4000), copying(12_000))).toMatchObject(refused('more copying'));
    expect(await diff(copying(4000, 20), copying(12_000, 90))).toMatchObject(refused('more copying'));
    expect(await diff(copying(4000), copying(4000))).toMatchObject({ status: 0, verdict: 'same' });
    expect(await diff(copying(4000, 90), copying(4000, 20))).toMatchObject({ status: 0, verdict: 'same' });
  });
});

describe.each([
  ['rounded', () => traceOf((program) => program.repeat(20, blur), { extra: { 24: 65_536 } }), /rounded/],
  ['cut short', () => changed((bytes) => bytes.subarray(0, -200)), /cut short/],
  ['of another program', () => loopOf({ name: 'other', ns: 1000 }), /in common/],
])('a trace that is %s', (_, make, cause) => {
  test.each(['table', 'markdown', 'html'])('gets a refusal and no times as %s', async (format) => {
    const { status, stdout, stderr } = await runCli(['diff', loopOf(blur), make(), '--format', format]);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(cause) });
    expect(stdout).toContain('There is no verdict.');
    expect(stdout.replace(/WebGPU rounds .*/, '')).not.toMatch(/all GPU time|blur|\d µs/);
  });
});
