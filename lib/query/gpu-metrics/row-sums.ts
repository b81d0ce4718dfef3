// What the stretches found for one row of a table, and the figures that follow from that.

import type { Rate } from './rates';
import { isOfMemory, type Metric } from './stretch';

/** A metric whose range is wider has only that range. */
const MAX_RANGE = 0.25;
/** A row that spent more of its time in runs that shared the GPU gets no figures, unless that was one run. */
const MAX_SHARED = 0.2;
/** Fewer runs than this stand for a row only if they hold half its time. */
const ENOUGH_RUNS = 5;
/** Figures count as measured if their margins are all below this, and they come from this much of the time. */
const [EXACT_MARGIN, EXACT_SHARE] = [0.01, 0.9];

export type MetricShares = Partial<Record<Exclude<Metric, 'switching'>, number>>;

/** What a GPU's hardware counters say of some runs. */
export interface GpuMetrics {
  /** Each is a share of the GPU's peak. One that the GPU lacks, or that is too unsure, is absent. */
  shares: MetricShares;
  /** The range in which each lies, also for those that are too unsure. */
  intervals: Partial<Record<keyof MetricShares, [number, number]>>;
  /** These three are present with `shares.memory`. They count what is read from the GPU's memory and written to it. */
  gbPerSecond?: number;
  peakGbPerSecond?: number;
  bytesPerRun?: number;
  /** Present if a range is wider than a point each way, as it is for short runs, or if many runs lack samples. */
  estimated?: true;
  /** The part of the timed runs' time from which the figures come. */
  sampledShare: number;
}

/**
 * - shared: it shared the GPU with work that is not in the trace.
 * - concurrent: it ran together with other kernels.
 * - unsampled: too little of it lies in samples that could be used.
 * - tooShort: its runs are too short to be told from their neighbours.
 */
export type NoGpuMetrics = 'shared' | 'concurrent' | 'unsampled' | 'tooShort';

export interface RowGpuMetrics {
  gpuMetrics?: GpuMetrics;
  /** Why there are none, although the GPU was sampled. */
  noGpuMetrics?: NoGpuMetrics;
}

const rounded = (share: number): number => Math.round(1e4 * Math.min(1, Math.max(0, share))) / 1e4;

/** A share lies between 0 and 1. So one outside is off by at least that much, and no stretch is less sure than that. */
function possible({ share, margin, noise, most }: Rate): Rate {
  margin = Math.max(margin, -share - noise, share - 1 - noise);
  return margin + noise > 0.5 ? { share: 0.5, margin: 0.5, noise: 0, most } : { share, margin, noise, most };
}

export class RowSums {
  /** Of all its timed runs. Here and below, each counts by its weight, except in `sampledRuns`. */
  runs = 0;
  ns = 0;
  sharedRuns = 0;
  sharedNs = 0;
  concurrentNs = 0;
  /** Of what lies in usable samples. */
  sampledRuns = 0;
  sampledNs = 0;
  #peakGbPerSecond = 0;
  /** Each times the ns that it stands for. Those of memory are in bytes. */
  readonly #sums = new Map<Metric, Record<'share' | 'most' | 'margin' | 'noiseSquared' | 'ns', number>>();

  addRates(rates: ReadonlyMap<Metric, Rate>, ns: number, peakGbPerSecond: number): void {
    this.#peakGbPerSecond = Math.max(this.#peakGbPerSecond, peakGbPerSecond);
    for (const [metric, rate] of rates) {
      const { share, margin, noise, most } = possible(rate);
      const scale = ns * (isOfMemory(metric) ? peakGbPerSecond : 1);
      const sums = this.#sums.get(metric) ?? { share: 0, most: 0, margin: 0, noiseSquared: 0, ns: 0 };
      this.#sums.set(metric, {
        share: sums.share + scale * share,
        most: sums.most + scale * most,
        margin: sums.margin + scale * margin,
        noiseSquared: sums.noiseSquared + (scale * noise) ** 2,
        ns: sums.ns + ns,
      });
    }
  }

  figures(): RowGpuMetrics {
    const { ns, sampledNs, sharedNs, concurrentNs } = this;
    if (sharedNs > MAX_SHARED * ns && this.sharedRuns > 1) return { noGpuMetrics: 'shared' };
    if (concurrentNs > ns / 2) return { noGpuMetrics: 'concurrent' };
    if (sampledNs < ns / 2 && this.sampledRuns < ENOUGH_RUNS)
      return { noGpuMetrics: sharedNs > ns / 2 ? 'shared' : 'unsampled' };

    const figures: GpuMetrics = { shares: {}, intervals: {}, sampledShare: rounded(sampledNs / ns) };
    for (const [metric, sums] of this.#sums) {
      const whole = sums.ns * (isOfMemory(metric) ? this.#peakGbPerSecond : 1);
      // A fit can give a kernel more than there was, by giving its neighbours less than nothing.
      const amount = Math.min(sums.share, sums.most);
      const [share, margin] = [rounded(amount / whole), (sums.margin + Math.sqrt(sums.noiseSquared)) / whole];
      if (metric === 'switching' || Number.isNaN(share + margin)) continue;
      const [low, high] = (figures.intervals[metric] = [rounded(share - margin), rounded(share + margin)]);
      if (high - low > MAX_RANGE) continue;
      figures.shares[metric] = share;
      if (margin > EXACT_MARGIN || sampledNs < EXACT_SHARE * ns) figures.estimated = true;
      if (metric !== 'memory') continue;
      const gbPerSecond = Math.max(0, amount / sums.ns);
      figures.gbPerSecond = Number(gbPerSecond.toPrecision(4));
      figures.peakGbPerSecond = Math.round(this.#peakGbPerSecond);
      figures.bytesPerRun = Math.round(gbPerSecond * this.#meanRunNs());
    }
    // The other metrics are often 0 for all the kernels around, and are then sure however short it is.
    const isTelling = (['memory', 'issue'] as const).every(
      (metric) => metric in figures.shares || !this.#sums.has(metric),
    );
    return isTelling && this.#sums.size > 0 ? { gpuMetrics: figures } : { noGpuMetrics: 'tooShort' };
  }

  /** A run that shared the GPU took longer than its own work needs. */
  #meanRunNs(): number {
    const { ns, runs, sharedNs, sharedRuns } = this;
    return runs > sharedRuns ? (ns - sharedNs) / (runs - sharedRuns) : ns / runs;
  }
}
