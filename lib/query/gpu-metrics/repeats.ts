// The figures of one kernel that ran many times alone, from the sums over whole periods. It needs no times of single runs.

import type { MetricSamples } from '../../format/gpu-metrics';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import type { Rate } from './rates';
import { type RowGpuMetrics, RowSums } from './row-sums';
import { type Metric, Stretch } from './stretch';

/** Two periods of the same work differ by up to this much. */
const REPEATABILITY = 0.02;
/** The GPU is taken to be shared if its multiprocessors are active for this much of a pause. */
const MAX_ACTIVE_IN_PAUSE = 0.02;
/** This much of each period must have samples. */
const LEAST_SAMPLED = 0.95;

export interface Period {
  readonly startNs: number;
  readonly endNs: number;
}

export interface Repeats {
  /** The same other work runs in both. The GPU is idle at their ends. */
  readonly withKernel: Period;
  readonly without: Period;
  readonly pauses: readonly Period[];
  readonly runs: number;
  readonly runNs: number;
}

const lengthOf = ({ startNs, endNs }: Period): number => endNs - startNs;

const overlapsWith = ({ startsNs, endsNs }: Stretch, { startNs, endNs }: Period): number[] =>
  startsNs.map((fromNs, sample) => Math.max(0, Math.min(endNs, endsNs[sample]) - Math.max(startNs, fromNs)));

/** The mean share over the parts of a period that have samples. */
function meanIn(stretch: Stretch, period: Period, amounts: readonly number[]): number {
  const overlaps = overlapsWith(stretch, period);
  return (
    sum(overlaps.map((ns, sample) => (ns * amounts[sample]) / stretch.durationOf(sample))) /
    (sum(overlaps) || 1)
  );
}

function figuresOnOneGpu(
  stretch: Stretch,
  { withKernel, without, pauses, runs, runNs }: Repeats,
): RowGpuMetrics {
  const isSampled = (period: Period): boolean =>
    sum(overlapsWith(stretch, period)) >= LEAST_SAMPLED * lengthOf(period) - 2 * stretch.intervalNs;
  if (![withKernel, without, ...pauses].every(isSampled)) return { noGpuMetrics: 'unsampled' };
  const ns = runs * runNs;
  const rates = new Map<Metric, Rate>();
  for (const [metric, amounts] of stretch.amounts) {
    const idle = pauses.map((pause) => meanIn(stretch, pause, amounts));
    const [least, most] = [Math.min(...idle), Math.max(...idle)];
    if (metric === 'multiprocessors' && most > MAX_ACTIVE_IN_PAUSE) return { noGpuMetrics: 'shared' };
    const [all, other] = [withKernel, without].map(
      (period) => (meanIn(stretch, period, amounts) - least) * lengthOf(period),
    );
    const unsure = (most - least) * (lengthOf(withKernel) + lengthOf(without)) + REPEATABILITY * other;
    rates.set(metric, { share: (all - other) / ns, margin: unsure / ns, noise: 0, most: all / ns });
  }
  if (rates.get('multiprocessors')?.share === 0) return {};
  const sums = Object.assign(new RowSums(), { runs, ns, sampledRuns: runs, sampledNs: ns });
  sums.addRates(rates, ns, stretch.peakGbPerSecond);
  return sums.figures();
}

/** Of several GPUs, the kernel ran on the one that was idle in the pauses and not otherwise. */
export function figuresOfRepeats(samples: readonly MetricSamples[], repeats: Repeats): RowGpuMetrics {
  const byGpu = new LazyMap((_: string): MetricSamples[] => []);
  for (const block of samples) byGpu.of(block.gpu).push(block);
  const all = [...byGpu.values()].map((blocks) =>
    figuresOnOneGpu(new Stretch(blocks, [], -Infinity, Infinity), repeats),
  );
  const measured = all.filter(({ gpuMetrics }) => gpuMetrics);
  return measured.length === 1 ? measured[0] : (all.find(({ noGpuMetrics }) => noGpuMetrics) ?? {});
}
