// The GPU metrics as values over time, with the same names and units in every timeline and table.

import type { GpuMetric } from '../format/gpu-metrics';
import type { GpuMetricsMark } from './catalog';

/** In the order in which they are shown. The other metrics only serve to explain these. */
const SHOWN: readonly (readonly [metric: GpuMetric, name: string, unit: string])[] = [
  ['memoryRead', 'memory read', 'GB/s'],
  ['memoryWrite', 'memory written', 'GB/s'],
  ['multiprocessors', 'multiprocessors active', '%'],
  ['occupancy', 'warps in flight', '%'],
  ['issue', 'instructions issued', '%'],
  ['tensorCores', 'tensor cores', '%'],
  ['l2', 'L2 cache', '%'],
  ['l1', 'L1 cache', '%'],
];

export interface MetricSeries {
  readonly name: string;
  readonly unit: string;
  /** The value of a share of 1. */
  readonly capacity: number;
  /** One for each sample of the mark. */
  readonly shares: readonly number[];
}

/** Those that the mark's GPU has. */
export function seriesOf(mark: GpuMetricsMark): MetricSeries[] {
  return SHOWN.flatMap(([metric, name, unit]) => {
    const [shares, capacity] = [mark.shares[metric], unit === '%' ? 100 : mark.peakGbPerSecond];
    return shares && capacity > 0 ? { name, unit, capacity, shares } : [];
  });
}

/** To a tenth of its unit. */
export function valueAt({ shares, capacity }: MetricSeries, sample: number): number {
  return Math.round(10 * shares[sample] * capacity) / 10;
}

/** Visits the samples that overlap the part of the trace that is read, with their times cut to it. */
export function forEachSample(
  { timeNs, durationsNs, part: [fromNs, toNs] = [-Infinity, Infinity] }: GpuMetricsMark,
  visit: (sample: number, startNs: number, endNs: number) => void,
): void {
  durationsNs.forEach((durationNs, sample) => {
    const [startNs, endNs] = [Math.max(timeNs, fromNs), Math.min((timeNs += durationNs), toNs)];
    if (endNs > startNs) visit(sample, startNs, endNs);
  });
}
