// How well a series of times fixes its median. Samples in a row are not independent: clocks, caches and neighbours
// change slowly. So the error comes from how much whole stretches of the series differ, not single samples.

import { criticalT } from './student';

const STRETCHES = 10;

/** A logarithm with its standard error, so that errors are shares and a ratio is a difference. */
export interface Estimate {
  log: number;
  error: number;
  /** Of freedom, in `error`. */
  degrees: number;
  /** How far the timer's steps alone may put it off. */
  grain: number;
}

export function sorted(values: ArrayLike<number>): Float64Array {
  return Float64Array.from(values).sort();
}

/** Interpolates between the two nearest values. Returns NaN if there are none. */
export function quantileOfSorted(values: Float64Array, share: number): number {
  const rank = share * (values.length - 1);
  const [below, above] = [values[Math.floor(rank)], values[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}

export function median(values: ArrayLike<number>): number {
  return quantileOfSorted(sorted(values), 0.5);
}

/** The logarithm of the median of each of a few equal stretches. A time of 0 counts as 1 ns. */
function stretchLogs(samples: readonly number[]): number[] {
  const count = Math.min(STRETCHES, samples.length);
  const edge = (index: number): number => Math.round((index * samples.length) / count);
  return Array.from({ length: count }, (_, i) => Math.log(median(samples.slice(edge(i), edge(i + 1))) || 1));
}

/**
 * The centre of a short series. Its highest and lowest values are pulled in to the next (Tukey and McLaughlin's
 * winsorizing), so that one shader compilation hides no change. The error widens as far as each value follows the one
 * before it.
 */
function estimateCentre(series: number[]): Omit<Estimate, 'grain'> {
  const count = series.length;
  const trimmed = count >= 5 ? 1 : 0;
  const order = sorted(series);
  const values = series.map((value) => Math.min(Math.max(value, order[trimmed]), order[count - 1 - trimmed]));
  const log = values.reduce((sum, value) => sum + value) / count;
  const kept = count - 2 * trimmed;
  if (kept < 2) return { log, error: Infinity, degrees: 0 };

  const offsets = values.map((value) => value - log);
  const squares = offsets.reduce((sum, offset) => sum + offset * offset, 0);
  const lagged = offsets.slice(1).reduce((sum, offset, i) => sum + offset * offsets[i], 0) / squares || 0;
  // So few values understate their correlation, by about this much.
  const correlation = Math.min(0.8, Math.max(0, lagged + (1 + 3 * lagged) / count));
  const variance = squares / (kept * (kept - 1));
  return { log, error: Math.sqrt((variance * (1 + correlation)) / (1 - correlation)), degrees: kept - 1 };
}

/** A timer counts in steps, so that a median moves in steps too, however many samples agree on it. */
function grainOf(values: Float64Array): number {
  const middle = quantileOfSorted(values, 0.5);
  let step = Infinity;
  for (let i = 1; i < values.length; i++) {
    // Rounding to nanoseconds splits one step of the timer into two values.
    if (values[i] - values[i - 1] > 1) step = Math.min(step, values[i] - values[i - 1]);
  }
  // Values that do not repeat show no steps.
  const repeats = new Set(values).size <= values.length / 2;
  return repeats && step < middle / 4 ? step / 2 / middle : 0;
}

/** There must be at least one sample. A caller that has sorted the samples already passes those as `values`. */
export function estimateMedian(samples: readonly number[], values = sorted(samples)): Estimate {
  const log = Math.log(quantileOfSorted(values, 0.5) || 1);
  return { ...estimateCentre(stretchLogs(samples)), log, grain: grainOf(values) };
}

/** after / before, for two series that were taken apart. */
export function estimateRatio(before: readonly number[], after: readonly number[]): Estimate {
  const [a, b] = [estimateMedian(before), estimateMedian(after)];
  const variance = a.error ** 2 + b.error ** 2;
  // Welch's rule.
  const degrees = variance ** 2 / (a.error ** 4 / a.degrees + b.error ** 4 / b.degrees);
  return {
    log: b.log - a.log,
    error: Math.sqrt(variance),
    degrees: Math.floor(degrees) || Math.min(a.degrees, b.degrees),
    grain: Math.max(a.grain, b.grain),
  };
}

/** after / before, for two series that were taken in turns, so that what slowed one stretch slowed both. */
export function estimatePairedRatio(before: readonly number[], after: readonly number[]): Estimate {
  const logsBefore = stretchLogs(before);
  const differences = stretchLogs(after).map((log, i) => log - logsBefore[i]);
  const grain = Math.max(grainOf(sorted(before)), grainOf(sorted(after)));
  return { ...estimateCentre(differences), grain };
}

/** Half the width of the interval, in logarithms, that misses the truth with the chance `alpha`. */
export function margin({ error, degrees, grain }: Estimate, alpha = 0.05): number {
  return degrees < 1 ? Infinity : Math.max(grain, criticalT(alpha, degrees) * error);
}

export function intervalOf(estimate: Estimate, alpha?: number): [number, number] {
  const half = margin(estimate, alpha);
  return [Math.exp(estimate.log - half), Math.exp(estimate.log + half)];
}
