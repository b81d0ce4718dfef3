// How near a result must be to the original's. A software driver shows little variation, so these runs are made up.
const { DEFAULT_TOLERANCE } = require('../../dist/analysis/agreement');
const { Expected } = require('../../dist/replay/gpu/expected');

const arrayOf = (scalar) => ({ element: { scalar }, stride: 4 });
const floats = (...values) => new Uint32Array(Float32Array.from(values).buffer);

/** The level of each result, after the original has given `runs`. */
function levels(contents, [first, ...runs], results) {
  const expected = new Expected(new Uint32Array(first.length), first, contents);
  for (const run of runs) expected.learn(run);
  return results.map((result) => expected.compare(result, DEFAULT_TOLERANCE).level);
}

test('a sum near 0 may be off by as much as its neighbours', () => {
  const results = [floats(100, 200, 0.001), floats(100, 200, 0.1), floats(100, 200, Infinity)];
  expect(levels(arrayOf('f32'), [floats(100, 200, 0)], results)).toEqual(['close', 'differs', 'differs']);
});

test('a large field does not loosen a small one, and an integer must be exact', () => {
  const members = ['f32', 'f32', 'integer'].map((scalar, i) => ({
    offset: 4 * i,
    size: 4,
    contents: { scalar },
  }));
  const results = [floats(1e9 + 1000, 1, 7), floats(1e9, 1.01, 7), floats(1e9, 1, 7.000001)];
  expect(levels({ members }, [floats(1e9, 1, 7)], results)).toEqual(['close', 'differs', 'differs']);
});

test('a marker for "nothing" does not loosen the values among it, nor do the bits of an integer count as near', () => {
  expect(levels(arrayOf('f32'), [floats(1e30, 1e30, 1e30, 2)], [floats(1e30, 1e30, 1e30, 3)])).toEqual([
    'differs',
  ]);
  expect(levels(arrayOf('f32'), [Uint32Array.of(100_000)], [Uint32Array.of(100_001)])).toEqual(['differs']);
});

test('pairs whose order varies must stay pairs', () => {
  const pairs = (...numbers) => Uint32Array.from(numbers.flatMap((number) => [number, 100 + number]));
  const results = [pairs(2, 3, 1), pairs(2, 3, 1).reverse()];
  expect(levels({ ...arrayOf('integer'), stride: 8 }, [pairs(1, 2, 3), pairs(3, 2, 1)], results)).toEqual([
    'varies',
    'differs',
  ]);
});

test('halves and bytes have tolerances of their own', () => {
  const words = (...values) => values.map((value) => Uint32Array.of(value));
  expect(levels(arrayOf('f16'), words(0x3c003c00), words(0x3c013c00, 0x3c403c00))).toEqual([
    'close',
    'differs',
  ]);
  expect(levels(arrayOf('unorm8'), words(0x10101010), words(0x1011100f, 0x10121010))).toEqual([
    'close',
    'differs',
  ]);
});

test('a list whose order varies may have any order, but must have its values', () => {
  const list = Uint32Array.from({ length: 100 }, (_, i) => i + 1);
  const results = [list.toSorted((a, b) => (a % 7) - (b % 7)), list.with(3, 5), new Uint32Array(100)];
  expect(levels(arrayOf('integer'), [list, list.toReversed()], results)).toEqual([
    'varies',
    'differs',
    'differs',
  ]);
  expect(levels(arrayOf('integer'), [list, list], results)[0]).toBe('differs');
});

test('a few values that vary allow only a few others to, and only about as far', () => {
  const ones = Array(20).fill(1);
  const results = [floats(1.15, ...ones), floats(2, ...ones), floats(...Array(21).fill(1.1))];
  expect(levels(arrayOf('f32'), [floats(1, ...ones), floats(1.1, ...ones)], results)).toEqual([
    'varies',
    'differs',
    'differs',
  ]);
});
