const { BoundaryCost } = require('../../../dist/sources/webgl/boundary-cost');

function netOf(wholesNs, partsNs) {
  const cost = new BoundaryCost();
  for (const ns of wholesNs) cost.learn('pass', ns);
  return cost.netTimesNs('pass', partsNs);
}

const SMALL = Array(100).fill(8000);

test('a hundred small draws do not outweigh a heavy one through their boundaries', () => {
  const [heavy, small] = netOf([110_000], [108_000, ...SMALL]);
  expect(heavy / 100_000).toBeCloseTo(1, 1);
  expect(small).toBeGreaterThan(50);
  expect(small).toBeLessThan(150);
});

test('a frame that is slower by chance leaves two draws their ratio', () => {
  expect(netOf([4e6], [1e6, 4e6])).toEqual([1e6, 4e6]);
});

test('work that the whole pass lacked stays with its draw', () => {
  expect(netOf([10_000], [5e6, ...SMALL])[0]).toBeGreaterThan(4.98e6);
});

test('one slow whole pass does not count', () => {
  const parts = [108_000, ...SMALL];
  expect(netOf([110_000, 110_000, 9e6], parts)).toEqual(netOf([110_000], parts));
});

test('before any whole pass, the shortest part stands for a boundary, within a limit', () => {
  expect(netOf([], [108_000, 8000])).toEqual([100_000, 80]);
  expect(netOf([], [1e6, 4e6])).toEqual([0.98e6, 3.98e6]);
});
