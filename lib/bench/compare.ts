import { checkKeys, invalid, invalidOption } from '../tracer/check';
import { type Estimate, estimateRatio, intervalOf, median } from './estimate';
import { faultOf } from './saved';
import type { CompareOptions, Comparison, Measurement } from './types';

export const DEFAULT_THRESHOLD_PERCENT = 1.5;

export function checkThreshold(value: unknown = DEFAULT_THRESHOLD_PERCENT): number {
  if (typeof value === 'number' && value >= 0 && value < Infinity) return value;
  throw invalidOption('thresholdPercent', value, 'a percentage, 0 or more');
}

/** Among `tests` comparisons, the intervals widen so that all of them together hold with 95%. */
export function judge(estimate: Estimate, thresholdPercent: number, tests = 1): Omit<Comparison, 'warnings'> {
  const interval = intervalOf(estimate, 0.05 / tests);
  const [low, high] = interval;
  const bound = 1 + thresholdPercent / 100;
  let verdict: Comparison['verdict'] = low >= 1 / bound && high <= bound ? 'same' : 'unclear';
  if (low > bound) verdict = 'slower';
  if (high < 1 / bound) verdict = 'faster';
  return { verdict, ratio: Math.exp(estimate.log), interval };
}

/** Work that took no time has no ratio to other work. */
export function judgeSamples(
  before: readonly number[],
  after: readonly number[],
  thresholdPercent: number,
  tests = 1,
): Omit<Comparison, 'warnings'> {
  if (median(before) > 0 && median(after) > 0)
    return judge(estimateRatio(before, after), thresholdPercent, tests);
  return { verdict: 'unclear', ratio: 1, interval: [0, Infinity] };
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
    ...judgeSamples(before.samplesNs, after.samplesNs, threshold),
    warnings: [
      ...mismatch('device', before.device, after.device),
      ...mismatch('driver', before.driver, after.driver),
    ],
  };
}
