import { checkKeys, invalid, invalidOption } from '../util/check-arguments';
import { type Estimate, estimateRatio, intervalOf, median } from './estimate';
import { whyNotMeasurement } from './saved-measurements';
import type { CompareOptions, Comparison, Measurement } from './types';

export const DEFAULT_THRESHOLD_PERCENT = 1.5;

export function checkThreshold(value: unknown = DEFAULT_THRESHOLD_PERCENT): number {
  if (typeof value === 'number' && value >= 0 && value < Infinity) return value;
  throw invalidOption('thresholdPercent', value, 'a percentage, 0 or more');
}

export type Verdict = Omit<Comparison, 'warnings'>;
export type Samples = Pick<Measurement, 'samplesNs' | 'clockMhz'>;

/** The verdict if there is too little to compare. */
export const noVerdict = (ratio = 1): Verdict => ({ verdict: 'unclear', ratio, interval: [0, Infinity] });

/**
 * Turns the estimate of a ratio into a verdict. When it is one of `tests` comparisons, the interval is widened so
 * that all of them hold together with 95% confidence (Bonferroni's correction). The two ends of the interval are then
 * multiplied by the factors in `slack`.
 */
export function toVerdict(estimate: Estimate, thresholdPercent: number, tests = 1, slack = [1, 1]): Verdict {
  const [low, high] = intervalOf(estimate, 0.05 / tests).map((end, i) => end * slack[i]);
  const interval: Verdict['interval'] = [low, high];
  return { verdict: verdictOf(interval, thresholdPercent), ratio: Math.exp(estimate.log), interval };
}

export function verdictOf([low, high]: Verdict['interval'], thresholdPercent: number): Verdict['verdict'] {
  const bound = 1 + thresholdPercent / 100;
  if (low > bound) return 'slower';
  if (high < 1 / bound) return 'faster';
  return low >= 1 / bound && high <= bound ? 'same' : 'unclear';
}

/**
 * The factors by which a change of GPU clock could have moved the ratio down and up. A GPU that is seldom busy lowers
 * its clock, which slows work by up to the same factor, and the samples alone cannot reveal that.
 */
export function clockSlack({ clockMhz: before }: Samples, { clockMhz: after }: Samples): number[] {
  return before && after ? [Math.min(1, after[0] / before[1]), Math.max(1, after[1] / before[0])] : [1, 1];
}

export function clockWarnings(before: Samples, after: Samples): string[] {
  const [low, high] = clockSlack(before, after);
  if (high / low < 1.01) return [];
  const [a, b] = [before, after].map(({ clockMhz }) => [...new Set(clockMhz)].join(' to '));
  return [
    `The GPU's clock was ${a} MHz before and ${b} MHz after, so the interval was widened to allow for that. ` +
      'Use measureInterleaved() to measure both at the same clock.',
  ];
}

export function compareSamples(
  before: Samples,
  after: Samples,
  thresholdPercent: number,
  tests = 1,
): Verdict {
  // A median of 0 gives no meaningful ratio.
  if (!(median(before.samplesNs) > 0 && median(after.samplesNs) > 0)) return noVerdict();
  return toVerdict(
    estimateRatio(before.samplesNs, after.samplesNs),
    thresholdPercent,
    tests,
    clockSlack(before, after),
  );
}

/** Returns a warning if a condition of the measurement, such as the device, differs between before and after. */
export function mismatch(what: string, before: string, after: string): string[] {
  return before === after ? [] : [`The ${what} differs: "${before}" before, and "${after}" after.`];
}

/**
 * Compares two measurements that were taken separately, such as one that was saved earlier and a new one.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `before` or `after` is not a measurement, has no samples, or is
 *   from a newer release.
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @example
 * import { readFileSync } from 'node:fs';
 * import { compare, measure } from 'gpu-tracer/bench';
 *
 * const before = JSON.parse(readFileSync('matmul.json', 'utf8'));
 * const after = await measure(tracer, 'matmul', runGpuWork);
 * if (compare(before, after, { thresholdPercent: 5 }).verdict === 'slower') process.exitCode = 1;
 */
export function compare(before: Measurement, after: Measurement, options: CompareOptions = {}): Comparison {
  for (const [what, value] of Object.entries({ before, after })) {
    const fault = whyNotMeasurement(value);
    if (fault) throw invalid(what, value, `what measure() gave; ${fault}`);
  }
  const threshold = checkThreshold(checkKeys('', options, ['thresholdPercent']).thresholdPercent);
  return {
    ...compareSamples(before, after, threshold),
    warnings: [
      ...mismatch('device', before.device, after.device),
      ...mismatch('driver', before.driver, after.driver),
      ...mismatch('cache', before.coldCache ? 'cold' : 'warm', after.coldCache ? 'cold' : 'warm'),
      ...clockWarnings(before, after),
    ],
  };
}
