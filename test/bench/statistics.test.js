const { compare } = require('gpu-tracer/bench');
const { diffInputs } = require('../../dist/analysis/diff/diff');
const { estimatePairedRatio, intervalOf } = require('../../dist/stats/estimate');
const { WarmUp } = require('../../dist/bench/sampling');
const { inputOfMeasurements } = require('../../dist/cli/diff/read-input');
const { criticalT } = require('../../dist/stats/student-t');
const { measurement, random, series } = require('./noise');

const TRIALS = 400;

const NOISES = {
  'independent noise': { jitter: 0.02 },
  'noise that remembers': { jitter: 0.005, wander: 0.004, memory: 0.95 },
  spikes: { jitter: 0.01, spikes: 0.1 },
  'a coarse timer': { jitter: 0.002, stepNs: 320 },
};

function trials(ratio, noise, options) {
  const source = random(1);
  const once = (ns) => measurement(series(source, ns, noise));
  const results = Array.from({ length: TRIALS }, () => compare(once(50_000), once(50_000 * ratio), options));
  const share = (holds) => results.filter(holds).length / TRIALS;
  return {
    called: (...verdicts) => share(({ verdict }) => verdicts.includes(verdict)),
    covered: share(({ interval: [low, high] }) => low <= ratio && ratio <= high),
  };
}

test.each([
  [0.05, 1, 12.706],
  [0.05, 2, 4.303],
  [0.05, 7, 2.365],
  [0.01, 14, 2.977],
  [0.001, 9, 4.781],
])("Student's t at %d with %d degrees of freedom is %d, as in the tables", (alpha, degrees, t) => {
  expect(criticalT(alpha, degrees)).toBeCloseTo(t, 3);
});

describe.each(Object.entries(NOISES))('with %s', (_, noise) => {
  test('identical work is not called changed, and its interval holds the truth', () => {
    const { called, covered } = trials(1, noise);
    expect(called('faster', 'slower')).toBeLessThanOrEqual(0.01);
    expect(called('same')).toBeGreaterThan(0.9);
    expect(covered).toBeGreaterThan(0.93);
  });

  test('a change of 3% is found', () => {
    expect(trials(1.03, noise).called('slower')).toBeGreaterThanOrEqual(0.95);
    expect(trials(1 / 1.03, noise).called('faster')).toBeGreaterThanOrEqual(0.95);
  });
});

test('noise that hides the answer gives "unclear", not a guess', () => {
  const { called } = trials(1, { wander: 0.05, memory: 0.97 });
  expect(called('unclear')).toBeGreaterThan(0.95);
});

test('a change under the threshold is the same', () => {
  expect(trials(1.03, { jitter: 0.01 }, { thresholdPercent: 5 }).called('same')).toBe(1);
});

test('a slow first run does not hide a change in ten', () => {
  const run = (ns) => measurement([1e9, ...series(random(ns), ns, { count: 9, jitter: 0.02 })]);
  expect(compare(run(1000), run(2000)).verdict).toBe('slower');
});

test('one sample, or work that took no time, is unclear', () => {
  expect(compare(measurement([100]), measurement([900]))).toMatchObject({
    verdict: 'unclear',
    interval: [0, Infinity],
  });
  expect(compare(measurement(Array(20).fill(0)), measurement(Array(20).fill(5))).verdict).toBe('unclear');
});

test('among 200 unchanged kernels, hardly ever is one called changed', () => {
  const source = random(2);
  const side = () =>
    inputOfMeasurements(
      'side.json',
      Array.from({ length: 200 }, (_, i) =>
        measurement(series(source, 1e5, { count: 50, jitter: 0.05 }), { name: `${i}` }),
      ),
    );
  const diffs = Array.from({ length: 40 }, () => diffInputs([side()], [side()], { thresholdPercent: 0 }));
  const hasChange = ({ total, rows }) => [total, ...rows].some(({ verdict }) => verdict !== 'unclear');
  expect(diffs.filter(hasChange).length).toBeLessThanOrEqual(3);
});

test('taking turns cancels a drift ten times the change', () => {
  const source = random(3);
  const drifting = (ns) =>
    series(source, ns, { jitter: 0.005 }).map((time, i) => time * (1 + (0.3 * i) / 500));
  const [before, after] = [drifting(1e5), drifting(1.03e5)];
  expect(compare(measurement(before), measurement(after)).verdict).toBe('unclear');
  const [low, high] = intervalOf(estimatePairedRatio(before, after));
  expect([low > 1.025, low < 1.03, high > 1.03, high < 1.035]).toEqual([true, true, true, true]);
});

test.each([
  ['as soon as two stretches agree', () => 100, 75],
  ['once the clocks have ramped up', (ms) => Math.max(100, 300 - ms * 1.5), 225],
  ['when its time is up', (ms) => 1000 - ms, 300],
])('warm-up ends %s', (_, timeAt, endMs) => {
  const warmUp = new WarmUp(0, 300);
  let ms = 0;
  while (!warmUp.isOver(timeAt(ms), ms)) ms += 0.5;
  expect(Math.abs(ms - endMs)).toBeLessThan(1);
});

test('compare warns of another device or driver, and refuses what is no measurement', () => {
  const samples = Array(20).fill(100);
  const { warnings } = compare(
    measurement(samples),
    measurement(samples, { device: 'other', driver: '2.0' }),
  );
  expect(warnings).toEqual([
    expect.stringMatching(/device differs.*other/),
    expect.stringMatching(/driver differs/),
  ]);
  expect(() => compare(measurement(samples), measurement([1, NaN]))).toThrow(/after.*samplesNs\[1\]/);
  expect(() => compare(measurement(samples), measurement(samples), { thresholdPercent: -1 })).toThrow(
    /thresholdPercent/,
  );
});

test('a change that a lower clock could explain is unclear, and a larger one is still found', () => {
  const at = (ns, mhz) => measurement(Array(20).fill(ns), { clockMhz: [mhz, mhz] });
  expect(compare(at(1000, 1980), at(1150, 1725))).toMatchObject({
    verdict: 'unclear',
    warnings: [expect.stringContaining('1980 MHz before and 1725 MHz after')],
  });
  expect(compare(at(1000, 1980), at(1300, 1725)).verdict).toBe('slower');
  expect(compare(at(1000, 1725), at(1030, 1725))).toMatchObject({ verdict: 'slower', warnings: [] });
});
