// What a report says from the samples of `run --gpu-metrics`: figures and a limit for its rows, findings and warnings.

import { type GpuMetric, missingMetrics } from '../format/gpu-metrics';
import type { Batch } from '../query/batch';
import { MetricsTable, type RowTitle } from '../query/gpu-metrics/metrics-table';
import type { RowGpuMetrics } from '../query/gpu-metrics/row-sums';
import type { SampledGpu } from '../query/gpu-metrics/sampled-gpu';
import { isByName } from '../query/keys';
import type { Reading } from '../query/reading';
import type { SummaryChoices } from '../query/summary';
import { formatCount, formatCounted, formatDuration, formatFactor, printable, shortName } from '../util/text';
import { limitFromMetrics, type MeasuredLimit } from './limits/from-metrics';
import { TITLES } from './limits/words';

const MAX_LIMITS = 6;
/** Losing more of the samples is worth a warning. */
const NOTABLE_LOSS = 0.05;

export interface MeasuredRow extends RowGpuMetrics {
  limit?: MeasuredLimit;
}

/** The limit of one of the kernels that take most time. */
export interface KernelLimitFinding {
  type: 'kernelLimit';
  message: string;
  name: string;
  kind: string;
  limit: MeasuredLimit;
}

/** How one GPU was sampled. */
export interface GpuMetricsFinding {
  type: 'gpuMetrics';
  message: string;
  device: string;
  intervalNs: number;
  sampledNs: number;
  lostSamples: number;
  /** The CPU time of the process that sampled. */
  samplerCpuNs: number;
  /** For how long the GPU ran work that is not in the trace. */
  otherWorkNs: number;
  /** By how much the zones were moved to meet the samples, and how far that may be off. Null if no zone met them. */
  clockOffsetNs: number | null;
  clockErrorNs: number | null;
  /** The metrics that the GPU lacks. */
  missing: GpuMetric[];
}

export const isKernelRow = ({ kind }: { kind: string }): boolean =>
  kind === 'dispatch' || kind === 'renderPass';

export function withLimit(figures: RowGpuMetrics, kind: string): MeasuredRow {
  const limit = figures.gpuMetrics && limitFromMetrics(figures.gpuMetrics, kind);
  return { ...figures, ...(limit && { limit }) };
}

/** `table` is of the same batches as the rows, and has their keys. */
export function addMetricsTo<Row extends RowTitle>(rows: Row[], table: MetricsTable): (Row & MeasuredRow)[] {
  if (table.gpus.length === 0) return rows;
  return rows.map((row) => ({ ...row, ...withLimit(table.of(row), row.kind) }));
}

/** As in "Bandwidth". */
export const titleOfLimit = ({ type }: MeasuredLimit): string => (type ? TITLES[type] : 'No limit found');

function samplingFinding({ first, sampledNs, lost, cpuNs, foreignNs, clock }: SampledGpu): GpuMetricsFinding {
  const { device, intervalNs, shares } = first!;
  const missing = missingMetrics(Object.keys(shares));
  const sentences = [
    `The counters of ${printable(device)} were sampled every ${formatDuration(intervalNs)}, by a process that took ` +
      `${formatFactor(cpuNs / sampledNs)} of a core.`,
    lost > 0 &&
      `It lost ${formatCounted(lost, 'sample')} of ${formatCount(lost + Math.round(sampledNs / intervalNs))}.`,
    clock &&
      `They line up with the zones within ${formatDuration(clock.errorNs)}, which the figures allow for.`,
    foreignNs > 0 && `Work that is not in the trace ran for about ${formatDuration(foreignNs)}.`,
    missing.length > 0 && `This GPU does not count ${missing.join(', ')}.`,
  ];
  return {
    type: 'gpuMetrics',
    message: sentences.filter(Boolean).join(' '),
    device,
    intervalNs,
    sampledNs: Math.round(sampledNs),
    lostSamples: lost,
    samplerCpuNs: cpuNs,
    otherWorkNs: Math.round(foreignNs),
    clockOffsetNs: clock ? Math.round(clock.offsetNs) : null,
    clockErrorNs: clock ? Math.round(clock.errorNs) : null,
    missing,
  };
}

function lossWarnings({ first, lost, sampledNs }: SampledGpu): string[] {
  if (lost * first!.intervalNs <= NOTABLE_LOSS * sampledNs) return [];
  return [
    `The sampler of ${printable(first!.device)} fell behind and lost ${formatCounted(lost, 'sample')}. ` +
      'The figures come from the rest. It needs a core of its own.',
  ];
}

const SHARED =
  'Some kernels have no GPU metrics, because they shared the GPU with work that is not in the trace. ' +
  'The counters cannot tell the two apart, so trace again when nvidia-smi shows no other process.';

export class ReportMetrics {
  readonly #byName: MetricsTable;
  readonly #byKeys: MetricsTable;

  constructor(
    private readonly reading: Reading,
    { by = ['name'], filter }: SummaryChoices,
  ) {
    this.#byName = new MetricsTable(reading, { filter });
    this.#byKeys = isByName(by) ? this.#byName : new MetricsTable(reading, { by, filter });
  }

  add(batch: Batch): void {
    this.#byName.add(batch);
    if (this.#byKeys !== this.#byName) this.#byKeys.add(batch);
  }

  /** Call this and the rest after the last batch. */
  addTo<Row extends RowTitle>(rows: Row[]): (Row & MeasuredRow)[] {
    return addMetricsTo(rows, this.#byKeys);
  }

  findings(): (KernelLimitFinding | GpuMetricsFinding)[] {
    const limits = this.#kernels().flatMap(({ name, kind, limit }): KernelLimitFinding[] => {
      if (!limit) return [];
      const message = `${titleOfLimit(limit)}: ${shortName(name)} ${limit.evidence}.`;
      return [{ type: 'kernelLimit', message, name, kind, limit }];
    });
    return [...limits, ...this.#byName.gpus.map(samplingFinding)];
  }

  warnings(): string[] {
    const { gpus } = this.#byName;
    if (gpus.length === 0 || this.reading.timedZones === 0) return [];
    const kernels = this.#kernels();
    return [
      ...(kernels.some(
        ({ gpuMetrics, noGpuMetrics }) => gpuMetrics ?? (noGpuMetrics !== 'unsampled' && noGpuMetrics),
      )
        ? []
        : [`No kernel has GPU metrics, because ${this.#whyNone(gpus, kernels.length > 0)}`]),
      ...(kernels.some(({ noGpuMetrics }) => noGpuMetrics === 'shared') ? [SHARED] : []),
      ...gpus.flatMap(lossWarnings),
    ];
  }

  /** Those that take most time. */
  #kernels(): (RowTitle & MeasuredRow)[] {
    const rows = this.#byName.rows().filter(isKernelRow);
    return addMetricsTo(rows.slice(0, MAX_LIMITS), this.#byName);
  }

  #whyNone(gpus: readonly SampledGpu[], hasKernels: boolean): string {
    const [{ device, gpus: count }] = gpus.map(({ first }) => first!);
    const devices = this.reading.processes.flatMap((process) => process.devices);
    if (!hasKernels)
      return 'the trace has no dispatches or passes of that GPU. If the program ran some, record it with --detail dispatch.';
    if (count > 1 && devices.every(({ gpu }) => gpu === undefined))
      return "the program's API does not say which GPU it used. Name that GPU alone in CUDA_VISIBLE_DEVICES.";
    return `the samples of ${printable(device)} do not show them. Check that the program uses that GPU.`;
  }
}
