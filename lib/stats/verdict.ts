// Decides whether something became slower or faster.

import { invalidOption } from '../util/check-arguments';
import { type Estimate, estimatePairedRatio, estimateRatio, intervalOf, median } from './estimate';

export const DEFAULT_THRESHOLD_PERCENT = 1.5;

export function checkThreshold(value: unknown = DEFAULT_THRESHOLD_PERCENT): number {
  if (typeof value === 'number' && value >= 0 && value < Infinity) return value;
  throw invalidOption('thresholdPercent', value, 'a percentage, 0 or more');
}

export interface Verdict {
  /**
   * 'faster' or 'slower' if the whole interval lies beyond the threshold, 'same' if it lies wholly within the
   * threshold, and 'unclear' otherwise.
   */
  verdict: 'same' | 'faster' | 'slower' | 'unclear';
  /** The time after divided by the time before. `interval` is its 95% confidence interval. */
  ratio: number;
  interval: [number, number];
}

export interface Samples {
  samplesNs: number[];
  /** The lowest and the highest clock of the GPU meanwhile, if that is known. */
  clockMhz?: [number, number];
  coldCache?: boolean;
}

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

/** Compares two series that were taken in turns. */
export function compareInTurns(
  before: Samples,
  after: Samples,
  thresholdPercent: number,
  tests = 1,
): Verdict {
  const [a, b] = [before.samplesNs, after.samplesNs];
  // If samples were discarded from only one of the series, the two can no longer be compared pair by pair.
  return a.length === b.length && median(a) > 0 && median(b) > 0
    ? toVerdict(estimatePairedRatio(a, b), thresholdPercent, tests)
    : compareSamples(before, after, thresholdPercent, tests);
}

/** Returns a warning if a condition of the measurement, such as the device, differs between before and after. */
export function mismatch(what: string, before: string, after: string): string[] {
  return before === after ? [] : [`The ${what} differs: "${before}" before, and "${after}" after.`];
}

export function cacheMismatch(before: Samples, after: Samples): string[] {
  return mismatch('cache', before.coldCache ? 'cold' : 'warm', after.coldCache ? 'cold' : 'warm');
}
