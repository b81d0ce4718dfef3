// The GPU metrics of a row on each side, and which of them changed.

import type { GpuMetrics, MetricShares } from '../../query/gpu-metrics/row-sums';
import { type MeasuredRow, withLimit } from '../gpu-metrics';
import type { InputRow } from './input';

type Metric = keyof MetricShares;
export type ChangedMetric = Metric | 'gbPerSecond';

/**
 * One trace's interval does not hold what varies between executions. So two must lie apart by this part of the larger
 * figure, and by this share of the peak.
 */
const [LEAST_CHANGE, LEAST_SHARE] = [0.02, 0.002];

const metricsIn = ({ shares }: GpuMetrics): Metric[] => Object.keys(shares) as Metric[];

/**
 * The figures of the file in which the row took the median time, with intervals that hold those of all the files. Half
 * of the files must have figures.
 */
export function typicalMetrics(rows: readonly InputRow[]): MeasuredRow {
  const all = rows.toSorted((a, b) => a.medianNs - b.medianNs).flatMap(({ gpuMetrics }) => gpuMetrics ?? []);
  if (2 * all.length < rows.length) {
    const noGpuMetrics = rows.find((row) => row.noGpuMetrics)?.noGpuMetrics;
    return noGpuMetrics ? { noGpuMetrics } : {};
  }
  const gpuMetrics: GpuMetrics = { ...all[all.length >> 1], intervals: {} };
  for (const metric of metricsIn(gpuMetrics)) {
    const ends = all.flatMap(({ intervals }) => intervals[metric] ?? []);
    gpuMetrics.intervals[metric] = [Math.min(...ends), Math.max(...ends)];
  }
  return withLimit({ gpuMetrics }, rows[0].kind);
}

function liesAbove([low]: readonly number[], [, high]: readonly number[], peak: number): boolean {
  return low - high > Math.max(LEAST_CHANGE * low, LEAST_SHARE * peak);
}

/** Those whose intervals lie apart. */
export function changedMetrics(before: GpuMetrics, after: GpuMetrics): ChangedMetric[] {
  const differs = (metric: Metric, peaks = [1, 1]): boolean => {
    const [a, b] = [before, after].map(({ intervals }, side) =>
      intervals[metric]?.map((share) => share * peaks[side]),
    );
    const peak = Math.max(...peaks);
    return !!a && !!b && (liesAbove(a, b, peak) || liesAbove(b, a, peak));
  };
  // The two sides may have run on GPUs with different memory.
  const isOtherRate = differs('memory', [before.peakGbPerSecond!, after.peakGbPerSecond!]);
  return [
    ...(isOtherRate ? ['gbPerSecond' as const] : []),
    ...metricsIn(after).filter((metric) => differs(metric)),
  ];
}
