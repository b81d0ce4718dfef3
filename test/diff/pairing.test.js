// How a diff finds the old self of a kernel whose name has changed.
const { runCli } = require('../support/process');
const { diff, loopOf } = require('./support');

const anchor = { name: 'anchor', ns: 100_000 };
const pairsOf = ({ changes }) =>
  changes
    .filter(({ pairedBy }) => pairedBy)
    .map((row) => `${row.formerName} → ${row.name} by ${row.pairedBy}`)
    .sort();

// The two kernels also change places, so that their positions would pair them wrongly.
test.each([
  ['code', (clue) => ({ code: `code ${clue}` })],
  ['label', (clue) => ({ label: `layer ${clue}` })],
  ['line', (clue) => ({ line: clue })],
])('by %s', async (pairedBy, fieldsOf) => {
  const kernel = (name, clue, ns) => ({ name, ns, ...fieldsOf(clue) });
  const result = await diff(
    loopOf(anchor, kernel('a', 1, 100), kernel('b', 2, 200)),
    loopOf(anchor, kernel('y', 2, 200), kernel('x', 1, 300)),
  );
  expect(pairsOf(result)).toEqual([`a → x by ${pairedBy}`, `b → y by ${pairedBy}`]);
  expect(result).toMatchObject({ status: 1, total: { verdict: 'same' } });
  expect(result.changes[0]).toMatchObject({ name: 'x', verdict: 'slower', ratio: 3 });
});

test('an edited shader without a name is paired by its position, and the table shows the pair', async () => {
  const files = [
    loopOf({ name: 'shader_0000000a', ns: 1000 }),
    loopOf({ name: 'shader_0000000b', ns: 5000 }),
  ];
  const { status, stdout } = await runCli(['diff', ...files]);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^all GPU time +slower .* slower runs of shader_0000000b, which was shader_0000000a$/m,
  );
  expect(stdout).toMatch(/^shader_0000000a → shader_0000000b +slower .*paired by position$/m);
});

test('a kernel that is added beside an edited one is told from it by its shape', async () => {
  const nameless = (digit, x) => ({ name: `shader_0000000${digit}`, ns: 1000, groups: [x, 1, 1] });
  const result = await diff(loopOf(anchor, nameless(1, 8)), loopOf(anchor, nameless(2, 3), nameless(3, 8)));
  expect(pairsOf(result)).toEqual(['shader_00000001 → shader_00000003 by position']);
  expect(result.changes[0]).toMatchObject({ name: 'shader_00000002', cause: 'new' });
});

test('kernels in different places are not paired, and neither are copies', async () => {
  const [a, b] = ['a', 'b'].map((name) => ({ name, ns: 1000 }));
  const copy = (name) => ({ name, ns: 100, kind: 'copy' });
  const result = await diff(loopOf(a, anchor, copy('fillBuffer')), loopOf(anchor, b, copy('copyBuffer')));
  expect(pairsOf(result)).toEqual([]);
});

test('a named kernel that only took the place of another fails only through the total', async () => {
  const result = await diff(loopOf(anchor, { name: 'a', ns: 100 }), loopOf(anchor, { name: 'b', ns: 300 }));
  expect(pairsOf(result)).toEqual(['a → b by position']);
  expect(result).toMatchObject({ status: 0, added: [{ name: 'b' }], missing: [{ name: 'a' }] });
});

test('with --by kernel, an edited kernel is paired by its label', async () => {
  const edited = (code, ns) => loopOf({ name: 'blur', code, ns });
  const result = await diff(edited('old', 1000), edited('new', 2000), '--by=kernel');
  expect(pairsOf(result)).toEqual(['blur@6f6c64 → blur@6e6577 by label']);
});

describe('where the counters in labels have shifted', () => {
  const passes = (first, codeOf) =>
    [6400, 1600, 400].map((ns, level) => ({ name: `bloom_${first + level}`, code: codeOf(level), ns }));

  test.each([
    ['their own code', (level) => `level ${level}`],
    ['one code', () => 'bloom'],
  ])('passes with %s are paired with themselves', async (_, codeOf) => {
    const result = await diff(loopOf(...passes(21, codeOf)), loopOf(...passes(20, codeOf)));
    expect(pairsOf(result)).toEqual([21, 22, 23].map((n) => `bloom_${n} → bloom_${n - 1} by code`));
    expect(result).toMatchObject({ status: 0, verdict: 'same' });
  });

  test('the material that took a label is new', async () => {
    const codeOf = (level) => `level ${level}`;
    const material = { name: 'bloom_20', code: 'material', ns: 10 };
    const { changes } = await diff(loopOf(...passes(20, codeOf)), loopOf(material, ...passes(21, codeOf)));
    expect(changes[0]).toMatchObject({ name: 'bloom_20', cause: 'new' });
  });

  test('labels that only run in another order keep their names', async () => {
    const all = passes(20, () => 'bloom');
    const result = await diff(loopOf(...all), loopOf(...all.toReversed()));
    expect(result.rows.map(({ verdict }) => verdict)).toEqual(['same', 'same', 'same']);
  });
});
