// A few seconds of one GPU: its samples, and the traced work that ran meanwhile. The files beside this one turn that into
// figures, in this order: columns, clock-offset, bursts, overlaps, sharing, sample-weights, rates.

import { GPU_METRICS, type GpuMetric, type MetricSamples } from '../../format/gpu-metrics';
import type { NameInfo } from '../../model/catalog';

/** `memory` is what is read and written together. */
export type Metric = GpuMetric | 'memory';

export interface Run {
  readonly startNs: number;
  readonly endNs: number;
  /**
   * - kernel: a dispatch or a render pass.
   * - copy: one within the GPU's memory. It may need no multiprocessor.
   * - transfer: a copy from or to the host, which takes little from a kernel beside it.
   * - unknown: traced work whose single runs have no times.
   */
  readonly role: 'kernel' | 'copy' | 'transfer' | 'unknown';
  /** What it counts for. Runs with the same first row must have the same others. */
  readonly rows: readonly object[];
  readonly name: NameInfo | undefined;
  readonly shapeKey: number;
  /** For how many runs it stands: itself, and those that a limit on overhead left untimed. */
  readonly weight: number;
  /** The most by which its times are off, on the host's clock. */
  readonly clockErrorNs: number;
  readonly hasEstimatedClock: boolean;
}

export class Stretch {
  readonly startsNs: number[] = [];
  readonly endsNs: number[] = [];
  /** For each metric that the GPU has, and each sample: its share times its duration. */
  readonly amounts = new Map<Metric, number[]>();
  readonly intervalNs: number;
  /** What a share of 1 of the memory is. */
  readonly peakGbPerSecond: number;

  /** `runs` are sorted by their starts. Only the samples that overlap the time from `fromNs` to `toNs` are taken. */
  constructor(
    private readonly blocks: readonly MetricSamples[],
    readonly runs: readonly Run[],
    private readonly fromNs: number,
    private readonly toNs: number,
  ) {
    this.intervalNs = blocks[0].intervalNs;
    this.peakGbPerSecond = blocks[0].peakGbPerSecond;
    const metrics = GPU_METRICS.filter(
      (metric) =>
        blocks.every(({ shares }) => shares[metric]) && (this.peakGbPerSecond > 0 || !isOfMemory(metric)),
    );
    for (const metric of metrics) this.amounts.set(metric, []);
    for (const block of blocks) this.#add(block, metrics, fromNs, toNs);
    const [read, written] = [this.amounts.get('memoryRead'), this.amounts.get('memoryWrite')];
    if (read && written)
      this.amounts.set(
        'memory',
        read.map((amount, sample) => amount + written[sample]),
      );
  }

  get length(): number {
    return this.startsNs.length;
  }

  durationOf(sample: number): number {
    return this.endsNs[sample] - this.startsNs[sample];
  }

  withRuns(runs: readonly Run[]): Stretch {
    return new Stretch(this.blocks, runs, this.fromNs, this.toNs);
  }

  /** With the same runs, and only that many of the samples. */
  middle(count: number): Stretch {
    const first = (this.length - count) >> 1;
    return new Stretch(this.blocks, this.runs, this.startsNs[first], this.startsNs[first + count]);
  }

  #add(
    { timeNs, durationsNs, shares }: MetricSamples,
    metrics: GpuMetric[],
    fromNs: number,
    toNs: number,
  ): void {
    durationsNs.forEach((durationNs, sample) => {
      const startNs = (timeNs += durationNs) - durationNs;
      if (
        timeNs <= fromNs ||
        startNs >= toNs ||
        durationNs === 0 ||
        timeNs <= (this.endsNs.at(-1) ?? -Infinity)
      )
        return;
      this.startsNs.push(startNs);
      this.endsNs.push(timeNs);
      for (const metric of metrics) this.amounts.get(metric)!.push(shares[metric]![sample] * durationNs);
    });
  }
}

export const isOfMemory = (metric: Metric): boolean => metric.startsWith('memory');
