// The texts for what a GPU's counters say of a row, which are the same in every output.

import { isKernelRow, type MeasuredRow, titleOfLimit } from '../analysis/gpu-metrics';
import type { GpuMetrics, MetricShares, NoGpuMetrics } from '../query/gpu-metrics/row-sums';
import { formatBytes, formatCount, formatPercent, formatRate, shortName } from '../util/text';

export const METRIC_HEADINGS = ['memory', 'of peak', 'occupancy', 'issue'] as const;
export type MetricHeading = (typeof METRIC_HEADINGS)[number];

const WHY_NONE: Record<NoGpuMetrics, string> = {
  shared: 'the GPU was shared with work that is not in the trace',
  concurrent: 'other kernels ran at the same time',
  unsampled: 'too little of the time lies in usable samples',
  tooShort: 'the runs are too short to tell from the work around them',
};

const TO_GET_SOME: Record<NoGpuMetrics, string> = {
  shared: 'Trace again when nvidia-smi shows no other process.',
  concurrent: 'Let it run by itself.',
  unsampled: 'Let it run more often while the GPU is sampled, and with --overhead off.',
  tooShort: 'Run it by itself in a loop, or on more data.',
};

/** In the order in which a kernel's report lists them. */
const SHARE_NAMES: Partial<Record<keyof MetricShares, string>> = {
  multiprocessors: 'multiprocessors',
  occupancy: 'occupancy',
  issue: 'issue rate',
  tensorCores: 'tensor cores',
  l2: 'L2 cache',
  l1: 'L1 cache',
};

const marked = ({ estimated }: GpuMetrics, text: string): string => (estimated ? `~${text}` : text);

/** A cell for each of METRIC_HEADINGS. One is empty if the row lacks that figure. */
export function metricCells(metrics: GpuMetrics | undefined): Record<MetricHeading, string> {
  const cellOf = (value: number | undefined, format: (value: number) => string): string =>
    value === undefined ? '' : marked(metrics!, format(value));
  return {
    memory: cellOf(metrics?.gbPerSecond, (rate) => formatRate(rate, 'B')),
    'of peak': cellOf(metrics?.shares.memory, formatPercent),
    occupancy: cellOf(metrics?.shares.occupancy, formatPercent),
    issue: cellOf(metrics?.shares.issue, formatPercent),
  };
}

/** A row's limit, or why it has no figures. It is empty if there is neither. */
export function limitText({ limit, noGpuMetrics }: MeasuredRow): string {
  if (limit) return `${titleOfLimit(limit)}: ${limit.evidence}`;
  return noGpuMetrics ? `No GPU metrics: ${WHY_NONE[noGpuMetrics]}` : '';
}

/** The same with what to do. */
export function limitSentences(row: MeasuredRow): string {
  const remedy = row.limit?.remedy ?? (row.noGpuMetrics && TO_GET_SOME[row.noGpuMetrics]);
  return remedy ? `${limitText(row)}. ${remedy}` : '';
}

/** A sentence for each reason that some of these kernels have. */
export function noMetricsSentences(
  rows: readonly (MeasuredRow & { name: string; kind: string })[],
): string[] {
  return Object.entries(WHY_NONE).flatMap(([reason, why]) => {
    const [first, ...rest] = rows.filter((row) => isKernelRow(row) && row.noGpuMetrics === reason);
    const more = rest.length > 0 ? ` and ${formatCount(rest.length)} more` : '';
    return first ? [`No GPU metrics for ${shortName(first.name)}${more}: ${why}.`] : [];
  });
}

/** As in "48%", or for an estimate "~48% (44% to 52%)". */
function shareText(metrics: GpuMetrics, metric: keyof MetricShares): string {
  const [low, high] = metrics.intervals[metric]!.map(formatPercent);
  const range = metrics.estimated && low !== high ? ` (${low} to ${high})` : '';
  return marked(metrics, formatPercent(metrics.shares[metric]!)) + range;
}

/** Pairs of a name and a value. */
export function metricFacts(metrics: GpuMetrics): string[][] {
  const { shares, peakGbPerSecond, bytesPerRun } = metrics;
  const ofMemory =
    shares.memory === undefined
      ? []
      : [
          [
            'memory',
            `${metricCells(metrics).memory}, ${shareText(metrics, 'memory')} of ${formatRate(peakGbPerSecond!, 'B')}`,
          ],
          ['moved in a run', marked(metrics, formatBytes(bytesPerRun!))],
        ];
  const others = (Object.keys(SHARE_NAMES) as (keyof MetricShares)[]).filter((metric) => metric in shares);
  return [...ofMemory, ...others.map((metric) => [SHARE_NAMES[metric]!, shareText(metrics, metric)])];
}
