// The total of a diff, and the rows that explain it.
const { runCli } = require('../support/process');
const { diff, loopOf, traceOf } = require('./support');

const blur = (ns, groups) => ({ name: 'blur', ns, groups });

test('the total is the GPU time of the report, and it is the first row', async () => {
  const files = [loopOf(blur(10_000)), loopOf(blur(30_000))];
  const report = JSON.parse((await runCli(['report', files[1], '--format=json'])).stdout);
  expect(await diff(...files)).toMatchObject({
    status: 1,
    total: { per: 'program', verdict: 'slower', beforeNs: 202_000, afterNs: report.totalNs },
  });
  const lines = (await runCli(['diff', ...files])).stdout.split('\n');
  expect(lines[1]).toMatch(/^all GPU time +slower +202 µs +602 µs +\+400 µs .* slower runs of blur$/);
  expect(lines[2]).toMatch(/^blur +slower .* slower runs: 10\.0 µs → 30\.0 µs$/);
});

test.each([
  ['more runs', (p) => p.repeat(60, blur(10_000)), { runsNs: 400_000, shapesNs: 0, speedNs: 0 }, '20 → 60'],
  [
    'larger runs',
    (p) => p.repeat(20, blur(40_000, [4, 1, 1])),
    { runsNs: 0, shapesNs: 600_000, speedNs: 0 },
    '1x1x1 in 10.0 µs → 4x1x1 in 40.0 µs',
  ],
  [
    'slower runs',
    (p) => p.repeat(20, blur(15_000)),
    { runsNs: 0, shapesNs: 0, speedNs: 100_000 },
    '10.0 µs → 15.0 µs',
  ],
])('%s are told from the other causes', async (cause, after, split, detail) => {
  expect(await diff(loopOf(blur(10_000)), traceOf(after))).toMatchObject({
    status: 1,
    total: { verdict: 'slower', cause, message: `${cause} of blur` },
    changes: [{ name: 'blur', cause, split, message: `${cause}: ${detail}` }, { kind: 'rest' }],
  });
});

const mixed = (largeNs, { large = 5, groups = [8, 1, 1] } = {}) =>
  traceOf((program) => {
    for (let i = 0; i < 30; i++) program.submit(i % 6 < large / 5 ? blur(largeNs, groups) : blur(1000));
  });

test('a few large runs that got slower are found, though the median is the same', async () => {
  const { status, rows } = await diff(mixed(8000), mixed(16_000));
  expect(status).toBe(1);
  expect(rows).toMatchObject([
    { verdict: 'slower', after: { medianNs: 1000 }, message: 'slower runs: 8.00 µs → 16.0 µs at 8x1x1' },
  ]);
});

test('the noise of the small runs does not hide a change in the large ones', async () => {
  const mixed = (largeNs) =>
    traceOf((program) => {
      for (const smallNs of [4000, 19_000, 6000, 20_000, 18_000])
        program.submit(blur(smallNs), { ...blur(largeNs), groups: [64, 1, 1] });
    });
  expect(await diff(mixed(20_000), mixed(24_000))).toMatchObject({
    status: 1,
    total: { verdict: 'unclear' },
    rows: [{ verdict: 'slower', ratio: 1.2, message: expect.stringContaining('at 64x1x1') }],
  });
});

test('a few long runs are found if they have the same shape as the others', async () => {
  const alike = (longNs) =>
    traceOf((p) => Array.from({ length: 300 }, (_, i) => p.submit(blur(i % 6 ? 1000 : longNs))));
  expect(await diff(alike(8000), alike(16_000))).toMatchObject({ status: 1, rows: [{ verdict: 'slower' }] });
});

test('a mix with more large runs does not make faster runs look slower', async () => {
  const { total, rows } = await diff(mixed(8000), mixed(6000, { large: 20 }));
  expect(total).toMatchObject({ verdict: 'slower', cause: 'larger runs' });
  expect(rows[0]).toMatchObject({
    verdict: 'faster',
    message: expect.stringMatching(/^larger runs: .*; faster runs/),
  });
});

test('a small shape that stayed does not speak for a large one that changed', async () => {
  const withSmall = (ns, groups) => loopOf(blur(100), blur(ns, groups));
  const { rows } = await diff(withSmall(10_000, [8, 1, 1]), withSmall(30_000, [9, 1, 1]));
  expect(rows).toMatchObject([{ verdict: 'slower', cause: 'larger runs' }]);
});

test('the same work in half as many runs of twice the size is not slower', async () => {
  const after = traceOf((program) => program.repeat(10, blur(20_000, [2, 1, 1])));
  expect(await diff(loopOf(blur(10_000)), after)).toMatchObject({ status: 0, total: { verdict: 'same' } });
});

test('the rows are sorted by their change, and new work counts', async () => {
  const work = (times) => Object.entries(times).map(([name, ns]) => ({ name, ns }));
  const { total, changes } = await diff(
    loopOf(...work({ large: 90_000, faster: 9000, slower: 1000 })),
    loopOf(...work({ large: 90_000, faster: 6000, slower: 2000, extra: 20_000 })),
  );
  expect(changes.slice(0, 3).map(({ name, changeNs }) => [name, changeNs])).toEqual([
    ['extra', 400_000],
    ['faster', -60_000],
    ['slower', 20_000],
  ]);
  expect(total).toMatchObject({ verdict: 'slower', cause: 'new', message: 'extra is new' });
});

test('--by sorts the work as in a report', async () => {
  const layers = (ns) => loopOf({ ...blur(1000), label: 'first' }, { ...blur(ns), label: 'second' });
  const files = [layers(1000), layers(2000)];
  const namesBy = async (key) =>
    (await diff(...files, '--by', key)).rows.map((row) => `${row.name} ${row.verdict}`);
  expect(await namesBy('zone')).toEqual(['second slower', 'first same']);
  expect(await namesBy('position')).toEqual(['blur #2 slower', 'blur #1 same']);
  expect(await namesBy('zone,shape')).toEqual(['second / blur 1x1x1 slower', 'first / blur 1x1x1 same']);
});

test('at the detail "submit", the submissions are the row', async () => {
  const submits = (ns) =>
    traceOf(
      ({ writer }) =>
        Array.from({ length: 20 }, (_, i) => writer.submit({ start: 1e6 * i, end: 1e6 * i + ns })),
      { detail: 'submit' },
    );
  expect(await diff(submits(1000), submits(2000))).toMatchObject({
    total: { verdict: 'slower', afterNs: 40_000 },
    changes: [{ name: 'submit', verdict: 'slower' }],
  });
});

test('thousands of shapes are put together, and still add up', async () => {
  const growing = (factor) =>
    traceOf((program) => {
      for (let size = 1; size <= 3000; size++) program.submit(blur(factor * size, [size, 1, 1]));
    });
  expect((await diff(growing(10), growing(15))).rows).toMatchObject([
    { verdict: 'slower', ratio: expect.closeTo(1.5), message: expect.stringContaining('at about') },
  ]);
});

test.each([
  [{ compilesAtFirstRun: 1 }, 202_000, 0],
  [{}, 5_192_000, 0],
])('with the traits %j, a slow first run gives a total of %i', async (traits, afterNs, status) => {
  const starting = (firstNs) =>
    traceOf(
      (program) => {
        program.submit(blur(firstNs));
        program.repeat(19, blur(10_000));
      },
      { traits },
    );
  const result = await diff(starting(10_000), starting(5e6));
  expect(result).toMatchObject({ status, total: { afterNs } });
  // One run proves nothing, but time that passed is never called the same.
  expect(result.total.verdict).toBe(traits.compilesAtFirstRun ? 'same' : 'unclear');
  expect(result.warnings.join()).toMatch(
    traits.compilesAtFirstRun ? /4\.99 ms after, and is left out/ : /^$/,
  );
});

test('a program of one run is slower only by a large factor', async () => {
  const once = (ns) => traceOf((program) => program.submit(blur(ns)));
  expect(await diff(once(1e6), once(1.5e6))).toMatchObject({ status: 0, verdict: 'unclear' });
  expect(await diff(once(1e6), once(5e6))).toMatchObject({ status: 1, rows: [{ verdict: 'unclear' }] });
});

test.each([
  ['unclear', (i) => 10 + 9 * (i % 7), (i) => 12 + 9 * (i % 5)],
  ['faster', () => 200, () => 100],
])("a tiny row that is %s leaves the total's verdict", async (verdict, ...tinyNs) => {
  const files = tinyNs.map((nsOf) =>
    traceOf((program) => {
      for (let i = 0; i < 20; i++) program.submit(blur(1e6), { name: 'tiny', ns: nsOf(i) });
    }),
  );
  const result = await diff(...files);
  expect(result).toMatchObject({ status: 0, verdict: 'same', total: { verdict: 'same' } });
  expect(result.rows[0]).toMatchObject({ name: 'tiny', verdict });
});

describe('with another size of workgroup', () => {
  const sized = (size, groups, ns) =>
    loopOf({ ...blur(ns, [groups, 1, 1]), code: `size ${size}`, workgroupSize: size && `${size},1,1` });

  test.each([
    ['the same invocations', 64, 2000, 'faster runs: 10.0 µs → 2.00 µs'],
    [
      'more invocations',
      4096,
      40_000,
      'larger runs: 4,096 invocations in 10.0 µs → 262,144 invocations in 40.0 µs',
    ],
    ['fewer invocations', 8, 2000, 'smaller runs: 4,096 invocations in 10.0 µs → 512 invocations in 2.00 µs'],
  ])('%s decide the cause', async (_, groups, ns, message) => {
    expect((await diff(sized(1, 4096, 10_000), sized(64, groups, ns))).rows).toMatchObject([{ message }]);
  });

  test('workgroups are compared if one side does not give their size', async () => {
    const { rows } = await diff(sized(undefined, 64, 10_000), sized(64, 64, 20_000));
    expect(rows).toMatchObject([{ cause: 'slower runs', shapes: [{ shape: '64x1x1' }] }]);
  });
});

test.each(['table', 'markdown', 'html'])(
  'as %s, a percentage that is not of the two times of its row comes with its own',
  async (format) => {
    const mix = (large, factor) =>
      traceOf((program) => {
        program.repeat(20, blur(1000 * factor));
        program.repeat(large, blur(4000 * factor ** 2, [8, 1, 1]));
      });
    const { stdout } = await runCli(['diff', mix(5, 1), mix(20, 2), '--format', format]);
    expect(stdout).toContain('+260%');
    expect(stdout).toMatch(/each run:\u200b? 2\.50 µs → 9\.00 µs/);
  },
);

describe('with frames', () => {
  const game = (frames, { runs = 2, loadNs = 30_000 } = {}) =>
    traceOf((program) => {
      program.repeat(10, { name: 'load', ns: loadNs / 10 });
      for (let frame = 0; frame < frames; frame++) {
        program.frame();
        program.repeat(runs, blur(10_000));
      }
      program.frame();
      program.submit(blur(10_000));
    });

  test('the total is for one whole frame, however many there are', async () => {
    expect(await diff(game(20), game(90))).toMatchObject({
      status: 0,
      total: { per: 'frame', verdict: 'same', beforeNs: 20_200, afterNs: 20_200 },
      rows: expect.arrayContaining([
        expect.objectContaining({ name: 'blur', after: { medianNs: 10_000, count: 181, countPerFrame: 2 } }),
      ]),
    });
  });

  test('more runs in each frame are slower', async () => {
    const { total } = await diff(game(90), game(20, { runs: 3 }));
    expect(total).toMatchObject({ verdict: 'slower', ratio: 1.5, cause: 'more runs' });
  });

  test('a kernel outside the frames is still judged, and what the total leaves out is said', async () => {
    const { status, total, changes, warnings } = await diff(game(20), game(20, { loadNs: 90_000 }));
    expect([status, total.verdict]).toEqual([1, 'same']);
    expect(changes.at(-1)).toMatchObject({ name: 'load', inTotal: false, beforeNs: 30_000, afterNs: 90_000 });
    expect(warnings).toEqual([expect.stringMatching(/^Up to 20% .* --per program/)]);
  });

  test("a row's percentage is of its runs in the frames, as its times are", async () => {
    const loading = (ns) =>
      traceOf((program) => {
        program.repeat(2, blur(60_000));
        for (let frame = 0; frame < 30; frame++) {
          program.frame();
          program.submit(blur(ns));
        }
        program.frame();
      });
    const files = [loading(10_000), loading(22_000)];
    expect(await diff(...files)).toMatchObject({ status: 1, rows: [{ ratio: expect.closeTo(2.2, 9) }] });
    expect((await runCli(['diff', ...files])).stdout).toMatch(
      /^blur +slower +10\.0 µs +22\.0 µs +\+12\.0 µs +1 +\+120% /m,
    );
  });

  test('--per program compares all the work', async () => {
    const { total, warnings } = await diff(game(20), game(90), '--per=program');
    expect(total).toMatchObject({ per: 'program', verdict: 'slower' });
    expect(warnings).toEqual([expect.stringContaining('20 to 90 frames')]);
  });

  test('a part has its own frames', async () => {
    const { total } = await diff(game(20), game(90), '--from=frame:5', '--to=frame:9');
    expect(total).toMatchObject({ per: 'frame', beforeNs: 20_200, afterNs: 20_200 });
  });
});

test('work that was moved out of the loop is not slower for its one cold run', async () => {
  const clear = (ns) => ({ name: 'clear', ns });
  const hoisted = () => traceOf((p) => (p.submit(clear(30_000)), p.repeat(20, blur(10_000))));
  const looped = () => traceOf((p) => p.repeat(20, clear(10_000), blur(10_000)));
  const { status, stdout } = await runCli(['diff', looped(), looped(), '--against', hoisted(), hoisted()]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^clear +fewer runs/m)]);
});
