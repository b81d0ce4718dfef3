// Estimates the median of a series of times, and its uncertainty. Consecutive samples are not independent, because
// clocks, caches and other programs change slowly. So the series is cut into blocks, and the error is computed from
// how much the medians of the blocks differ.

import { criticalT } from './student-t';
import { memoize } from '../util/memoize';
import { sum } from '../util/sum';

const BLOCKS = 10;

const criticalValues = memoize((alpha: number) => memoize((degrees: number) => criticalT(alpha, degrees)));

/** An estimate on a logarithmic scale, where errors are relative and a ratio becomes a difference. */
export interface Estimate {
  log: number;
  /** The standard error of `log`. */
  error: number;
  /** The degrees of freedom of `error`. */
  degrees: number;
  /** The relative error that the resolution of the GPU's timer can cause by itself. */
  timerError: number;
}

export function sorted(values: ArrayLike<number>): Float64Array {
  return Float64Array.from(values).sort();
}

/** Interpolates between the two nearest values. Returns NaN if there are none. */
function quantileOfSorted(values: Float64Array, share: number): number {
  const rank = share * (values.length - 1);
  const [below, above] = [values[Math.floor(rank)], values[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}

export function median(values: ArrayLike<number>): number {
  return quantileOfSorted(sorted(values), 0.5);
}

/** The interquartile range of sorted values, as a fraction of their median. */
export function spreadOf(values: Float64Array): number {
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantileOfSorted(values, share));
  return middle > 0 ? (high - low) / middle : Infinity;
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/**
 * Cuts the samples into equal blocks, and returns the logarithm of each block's centre. A centre of 0 counts as 1 ns.
 */
function blockLogs(samples: readonly number[], centre: (block: number[]) => number = median): number[] {
  const count = Math.min(BLOCKS, samples.length);
  const edge = (index: number): number => Math.round((index * samples.length) / count);
  return Array.from({ length: count }, (_, i) => Math.log(centre(samples.slice(edge(i), edge(i + 1))) || 1));
}

/**
 * Estimates the mean of a short series. The highest and lowest values are replaced by their neighbours (Tukey and
 * McLaughlin's winsorizing), so that one outlier, such as a shader compilation, cannot hide a change. The error is
 * widened according to the autocorrelation of consecutive values.
 */
function estimateCentre(series: number[]): Omit<Estimate, 'timerError'> {
  const count = series.length;
  const trimmed = count >= 5 ? 1 : 0;
  const order = sorted(series);
  const values = series.map((value) => Math.min(Math.max(value, order[trimmed]), order[count - 1 - trimmed]));
  const log = mean(values);
  const kept = count - 2 * trimmed;
  if (kept < 2) return { log, error: Infinity, degrees: 0 };

  const offsets = values.map((value) => value - log);
  const squares = sum(offsets.map((offset) => offset * offset));
  const lagged = sum(offsets.slice(1).map((offset, i) => offset * offsets[i])) / squares || 0;
  // A short series underestimates its autocorrelation. The added term corrects that bias.
  const correlation = Math.min(0.8, Math.max(0, lagged + (1 + 3 * lagged) / count));
  const variance = squares / (kept * (kept - 1));
  return { log, error: Math.sqrt((variance * (1 + correlation)) / (1 - correlation)), degrees: kept - 1 };
}

/**
 * The relative error of the median that comes from the timer's resolution, or 0 if the sorted `values` show no steps.
 * A timer counts in ticks, so the median moves in ticks too, however many samples there are.
 */
function timerErrorOf(values: Float64Array): number {
  const middle = quantileOfSorted(values, 0.5);
  let step = Infinity;
  for (let i = 1; i < values.length; i++) {
    // A difference of 1 ns is not a tick: rounding to nanoseconds turns one tick count into two neighbouring values.
    if (values[i] - values[i - 1] > 1) step = Math.min(step, values[i] - values[i - 1]);
  }
  // The smallest difference is the timer's resolution only if many values repeat.
  const repeats = new Set(values).size <= values.length / 2;
  return repeats && step < middle / 4 ? step / 2 / middle : 0;
}

/** There must be at least one sample. A caller that has sorted the samples already passes those as `values`. */
export function estimateMedian(samples: readonly number[], values = sorted(samples)): Estimate {
  const log = Math.log(quantileOfSorted(values, 0.5) || 1);
  return { ...estimateCentre(blockLogs(samples)), log, timerError: timerErrorOf(values) };
}

/**
 * Unlike the median, this follows a few long samples, provided that they recur throughout the series. A series that is
 * too short for blocks can spare no sample, so its samples are taken as they are, and as independent.
 */
export function estimateMean(samples: readonly number[]): Estimate {
  const logs = blockLogs(samples, mean);
  if (logs.length === BLOCKS) return { ...estimateCentre(logs), timerError: 0 };
  const [log, degrees] = [mean(logs), logs.length - 1];
  const error = Math.sqrt(mean(logs.map((value) => (value - log) ** 2)) / degrees);
  return { log, error, degrees, timerError: 0 };
}

/** Estimates after / before for two series that were measured independently. */
export function estimateRatio(before: readonly number[], after: readonly number[]): Estimate {
  return estimateQuotient(estimateMedian(before), estimateMedian(after));
}

/** Estimates b / a, if their errors are independent. */
export function estimateQuotient(a: Estimate, b: Estimate): Estimate {
  const variance = a.error ** 2 + b.error ** 2;
  // The Welch-Satterthwaite equation.
  const degrees = variance ** 2 / (a.error ** 4 / a.degrees + b.error ** 4 / b.degrees);
  return {
    log: b.log - a.log,
    error: Math.sqrt(variance),
    degrees: Math.floor(degrees) || Math.min(a.degrees, b.degrees),
    timerError: Math.max(a.timerError, b.timerError),
  };
}

/** Estimates after / before for two interleaved series. A disturbance slows the same block of both, and cancels out. */
export function estimatePairedRatio(before: readonly number[], after: readonly number[]): Estimate {
  const logsBefore = blockLogs(before);
  const differences = blockLogs(after).map((log, i) => log - logsBefore[i]);
  const timerError = Math.max(timerErrorOf(sorted(before)), timerErrorOf(sorted(after)));
  return { ...estimateCentre(differences), timerError };
}

/** Half the width, on the logarithmic scale, of the confidence interval at the significance level `alpha`. */
export function margin({ error, degrees, timerError }: Estimate, alpha = 0.05): number {
  return degrees < 1 ? Infinity : Math.max(timerError, criticalValues(alpha)(degrees) * error);
}

export function intervalOf(estimate: Estimate, alpha?: number): [number, number] {
  const half = margin(estimate, alpha);
  return [Math.exp(estimate.log - half), Math.exp(estimate.log + half)];
}
