import { cacheMismatch, checkThreshold, clockWarnings, compareSamples, mismatch } from '../stats/verdict';
import { checkKeys, invalid } from '../util/check-arguments';
import { whyNotMeasurement } from './saved-measurements';
import type { CompareOptions, Comparison, Measurement } from './types';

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
      ...cacheMismatch(before, after),
      ...clockWarnings(before, after),
    ],
  };
}
