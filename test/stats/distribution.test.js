const fc = require('fast-check');
const { Distribution } = require('../../dist/stats/distribution');
const { bucketOf } = require('../../dist/outputs/html/data');
const { Histogram } = require('../../dist/outputs/html/histogram');

const durations = fc.array(fc.oneof(fc.nat(5000), fc.nat(), fc.maxSafeNat()), {
  minLength: 1,
  maxLength: 60,
});

function filled(Type, values) {
  const made = new Type();
  for (const value of values) made.add(value);
  return made;
}

test('the quantiles of a few durations are exact, however long they are', () => {
  fc.assert(
    fc.property(durations, (values) => {
      const sorted = values.toSorted((a, b) => a - b);
      const distribution = filled(Distribution, values);
      expect([distribution.quantile(0), distribution.quantile(1)]).toEqual([sorted[0], sorted.at(-1)]);
      if (values.length % 2 === 1) expect(distribution.quantile(0.5)).toBe(sorted[values.length >> 1]);
    }),
  );
});

test('the quantiles of many durations are within 0.05%', () => {
  const distribution = filled(
    Distribution,
    Array.from({ length: 200_001 }, (_, i) => 50_000 * i),
  );
  for (const share of [0.5, 0.95]) {
    expect(Math.abs(distribution.quantile(share) / (share * 1e10) - 1)).toBeLessThanOrEqual(0.0005);
  }
});

test('each duration is counted in the bar that covers it', () => {
  fc.assert(
    fc.property(durations, (values) => {
      const { firstBucket, bucketsPerBar, counts } = filled(Histogram, values).bars();
      const barOf = (ns) => Math.floor((bucketOf(ns) - firstBucket) / bucketsPerBar);
      expect(counts).toEqual(counts.map((_, bar) => values.filter((ns) => barOf(ns) === bar).length));
      expect(counts.reduce((sum, count) => sum + count)).toBe(values.length);
      expect(counts.length).toBeLessThanOrEqual(40);
    }),
  );
});
