// The record that holds samples of a GPU's hardware counters. It needs no record before it but that of its process.

import { MalformedRecord } from './cursor';
import { encodeRecord, type Fields } from './layouts';
import { RecordType } from './records';

/** Each is a share of the most that the GPU can do. docs/guides/gpu-metrics.md says what they count. */
export const GPU_METRICS = [
  'memoryRead',
  'memoryWrite',
  'multiprocessors',
  'occupancy',
  'issue',
  'switching',
  'tensorCores',
  'l2',
  'l2Sectors',
  'l2Requests',
  'l1',
  'threadIssue',
  'specialFunctions',
] as const;
export type GpuMetric = (typeof GPU_METRICS)[number];

export const missingMetrics = (present: readonly string[]): GpuMetric[] =>
  GPU_METRICS.filter((metric) => !present.includes(metric));

/** A record holds each share as a whole number of these parts. */
const PARTS = 10_000;

/** With no multiprocessor active, this is more than a display and the sampling itself make any metric. */
const IDLE_SHARE = 0.005;

/** Samples that follow each other without a gap. */
export interface MetricSamples {
  /** The GPU's UUID, and its name. */
  readonly gpu: string;
  readonly device: string;
  /** How many GPUs CUDA showed. */
  readonly gpus: number;
  /** What was asked for. A sample's own duration may differ. */
  readonly intervalNs: number;
  /** How many were lost just before these. */
  readonly lost: number;
  /** The CPU time that it took to get them. */
  readonly cpuNs: number;
  /** What a share of 1 of its memory is, or 0 if that is unknown. */
  readonly peakGbPerSecond: number;
  /** The start of the first. */
  readonly timeNs: number;
  readonly durationsNs: readonly number[];
  /** Those that the GPU has, with a value for each sample. */
  readonly shares: Readonly<Partial<Record<GpuMetric, readonly number[]>>>;
}

/** Idle samples in a row become one, with their mean. */
export function encodeMetricSamples({ durationsNs, shares, ...fields }: MetricSamples): Uint8Array {
  const columns = Object.values(shares);
  const isIdle = (sample: number): boolean =>
    !shares.multiprocessors?.[sample] &&
    !shares.switching?.[sample] &&
    columns.every((column) => column[sample] < IDLE_SHARE);
  const numbers: number[] = [];
  for (let from = 0, to = 1; from < durationsNs.length; from = to++) {
    if (isIdle(from)) while (to < durationsNs.length && isIdle(to)) to++;
    const sumOf = (valueOf: (sample: number) => number): number =>
      durationsNs.slice(from, to).reduce((sum, ns, i) => sum + ns * valueOf(from + i), 0);
    const durationNs = sumOf(() => 1);
    numbers.push(durationNs);
    for (const column of columns) numbers.push(Math.round((PARTS * sumOf((i) => column[i])) / durationNs));
  }
  return encodeRecord(RecordType.GpuMetrics, { ...fields, metrics: Object.keys(shares).join(), numbers });
}

/** It leaves out the metrics of later releases. `timeNs` is the record's time, counted from the reader's origin. */
export function decodeMetricSamples(
  { metrics, numbers, ...fields }: Fields<RecordType.GpuMetrics>,
  timeNs: number,
): MetricSamples {
  const names = metrics.split(',');
  const [stride, count] = [names.length + 1, numbers.length / (names.length + 1)];
  if (!Number.isInteger(count) || fields.intervalNs === 0 || !Number.isFinite(fields.peakGbPerSecond))
    throw new MalformedRecord('samples of GPU metrics are not whole');
  const column = (index: number, parts: number): number[] =>
    Array.from({ length: count }, (_, sample) => numbers[sample * stride + index] / parts);
  const shares = Object.fromEntries(
    GPU_METRICS.flatMap((name) =>
      names.includes(name) ? [[name, column(names.indexOf(name) + 1, PARTS)]] : [],
    ),
  );
  return { ...fields, timeNs, durationsNs: column(0, 1), shares };
}
