import { checkKeys, invalid, invalidOption } from '../util/check-arguments';
import { type Estimate, estimateRatio, intervalOf, median } from './estimate';
import { faultOf } from './saved';
import type { CompareOptions, Comparison, Measurement } from './types';

export const DEFAULT_THRESHOLD_PERCENT = 1.5;

export function checkThreshold(value: unknown = DEFAULT_THRESHOLD_PERCENT): number {
  if (typeof value === 'number' && value >= 0 && value < Infinity) return value;
  throw invalidOption('thresholdPercent', value, 'a percentage, 0 or more');
}

type Judgement = Omit<Comparison, 'warnings'>;
export type Samples = Pick<Measurement, 'samplesNs' | 'clockMhz'>;

/**
 * Among `tests` comparisons, the intervals widen so that all of them together hold with 95%. `slack` moves the two ends
 * further, by these factors.
 */
export function judge(estimate: Estimate, thresholdPercent: number, tests = 1, slack = [1, 1]): Judgement {
  const [low, high] = intervalOf(estimate, 0.05 / tests).map((end, i) => end * slack[i]);
  const bound = 1 + thresholdPercent / 100;
  let verdict: Comparison['verdict'] = low >= 1 / bound && high <= bound ? 'same' : 'unclear';
  if (low > bound) verdict = 'slower';
  if (high < 1 / bound) verdict = 'faster';
  return { verdict, ratio: Math.exp(estimate.log), interval: [low, high] };
}

/** A GPU that is seldom busy lowers its clock, and work may then take longer by as much. No samples can show that. */
function clockSlack({ clockMhz: before }: Samples, { clockMhz: after }: Samples): number[] {
  return before && after ? [Math.min(1, after[0] / before[1]), Math.max(1, after[1] / before[0])] : [1, 1];
}

export function clockWarnings(before: Samples, after: Samples): string[] {
  const [low, high] = clockSlack(before, after);
  if (high / low < 1.01) return [];
  const [a, b] = [before, after].map(({ clockMhz }) => [...new Set(clockMhz)].join(' to '));
  return [
    `The GPU's clock was ${a} MHz before and ${b} MHz after, so the interval is wider. Use measureInterleaved().`,
  ];
}

export function judgeSamples(
  before: Samples,
  after: Samples,
  thresholdPercent: number,
  tests = 1,
): Judgement {
  // Work that took no time has no ratio to other work.
  if (!(median(before.samplesNs) > 0 && median(after.samplesNs) > 0)) {
    return { verdict: 'unclear', ratio: 1, interval: [0, Infinity] };
  }
  return judge(
    estimateRatio(before.samplesNs, after.samplesNs),
    thresholdPercent,
    tests,
    clockSlack(before, after),
  );
}

/** A warning if the two sides differ in something that should have been the same. */
export function mismatch(what: string, before: string, after: string): string[] {
  return before === after ? [] : [`The ${what} differs: "${before}" before, and "${after}" after.`];
}

export function compare(before: Measurement, after: Measurement, options: CompareOptions = {}): Comparison {
  for (const [what, value] of Object.entries({ before, after })) {
    const fault = faultOf(value);
    if (fault) throw invalid(what, value, `what measure() gave; ${fault}`);
  }
  const threshold = checkThreshold(checkKeys('', options, ['thresholdPercent']).thresholdPercent);
  return {
    ...judgeSamples(before, after, threshold),
    warnings: [
      ...mismatch('device', before.device, after.device),
      ...mismatch('driver', before.driver, after.driver),
      ...clockWarnings(before, after),
    ],
  };
}
