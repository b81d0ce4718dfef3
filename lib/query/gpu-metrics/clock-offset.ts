// The samples and the zones each come to the host's clock by a calibration of their own. This measures how far they are
// apart: by how much the runs must be moved to explain the samples best.

import { LeastSquares } from '../../stats/least-squares';
import type { Columns } from './columns';
import { Overlaps } from './overlaps';
import type { Stretch } from './stretch';

/** How far CUPTI's clock may be off, beyond the error that the runs' own clock states. */
const SAMPLES_ERROR_NS = 125_000;
/** No clock is searched further, nor in more steps each way. */
const [MAX_ERROR_NS, MAX_STEPS] = [10e6, 40];
/** The search ends at steps of this length. */
const PRECISION_NS = 1000;
/** An offset is ruled out once its misfit is greater than the least by that of this many average samples. */
const SAMPLES_OF_MISFIT = 10;
/** Runs that repeat have the same misfit each time, so more samples than this tell no more. */
const MAX_INDEPENDENT_SAMPLES = 200;
/** So many samples are tried first. They often leave an error so small that the rest need not be. */
const [FIRST_SAMPLES, SMALL_ERROR_NS] = [1000, 2500];
/** For each sample, this much misfit is the rounding of its values. */
const NO_MISFIT = 0.01;
/** Rates tell the offset if this many of the busy samples are far from unknown work. */
const LEAST_KNOWN = 0.25;

export interface ClockOffset {
  /** To be added to the times of the runs. */
  readonly offsetNs: number;
  /** How far that may still be off. */
  readonly errorNs: number;
}

export const searchRangeOf = (clockErrorNs: number): number =>
  Math.min(MAX_ERROR_NS, SAMPLES_ERROR_NS + clockErrorNs);

/** How badly runs that overlap the samples in that way explain them. */
type Misfit = (overlaps: Overlaps) => number;

/** What is left once each column has the rates that fit best. */
function misfitOfRates({ amounts: all }: Stretch, weights: Float64Array): Misfit {
  return (overlaps) => {
    const fit = new LeastSquares(overlaps, weights);
    let misfit = 0;
    for (const metric of ['multiprocessors', 'memory', 'issue'] as const) {
      const amounts = all.get(metric);
      if (amounts)
        fit.predict(fit.fit(amounts)).forEach((side, i) => (misfit += weights[i] * (amounts[i] - side) ** 2));
    }
    return misfit;
  };
}

/** The activity outside all runs. It assumes nothing of what happens inside one. */
const misfitOfEdges =
  (active: readonly number[], weights: Float64Array): Misfit =>
  ({ busyNs }) =>
    weights.reduce((total, weight, i) => total + weight * Math.max(0, active[i] - busyNs[i]) ** 2, 0);

/**
 * Unknown work has no one rate, so samples near it would hide what the rest tell. Under a limit on overhead those are
 * nearly all, and then the edges of the submissions tell more. `busy` counts the samples that tell anything.
 */
function evidenceIn(stretch: Stretch, columns: Columns): { misfit: Misfit; busy: number } {
  const { unknownNs } = new Overlaps(stretch, columns, 0);
  const [active, switching] = [stretch.amounts.get('multiprocessors'), stretch.amounts.get('switching')];
  const all = Float64Array.from(stretch.startsNs, (_, i) => (switching?.[i] ? 0 : 1 / stretch.durationOf(i)));
  const known = all.map((weight, i) => (unknownNs[i - 1] || unknownNs[i] || unknownNs[i + 1] ? 0 : weight));
  const [busy, knownBusy] = [all, known].map(
    (weights) => weights.filter((weight, i) => weight > 0 && active?.[i] !== 0).length,
  );
  return active && knownBusy < LEAST_KNOWN * busy
    ? { misfit: misfitOfEdges(active, all), busy }
    : { misfit: misfitOfRates(stretch, known), busy: knownBusy };
}

/** The middle of the offsets that are not ruled out, and half their range. */
function offsetIn(stretch: Stretch, columns: Columns): ClockOffset {
  const rangeNs = searchRangeOf(stretch.runs.reduce((most, run) => Math.max(most, run.clockErrorNs), 0));
  const { misfit, busy } = evidenceIn(stretch, columns);
  const misfits = new Map<number, number>();
  const misfitOf = (ns: number): number =>
    misfits.get(ns) ?? misfits.set(ns, misfit(new Overlaps(stretch, columns, ns))).get(ns)!;
  const bestOf = (tried: number[]): number =>
    tried.reduce((best, ns) => (Math.abs(ns) <= rangeNs && misfitOf(ns) < misfitOf(best) ? ns : best));

  const steps = Math.min(MAX_STEPS, Math.ceil((4 * rangeNs) / stretch.intervalNs));
  let stepNs = rangeNs / steps;
  let bestNs = bestOf([0, ...Array.from({ length: 2 * steps + 1 }, (_, step) => (step - steps) * stepNs)]);
  while ((stepNs /= 2) > PRECISION_NS / 2) bestNs = bestOf([bestNs, bestNs - stepNs, bestNs + stepNs]);

  const samples = Math.max(1, Math.min(MAX_INDEPENDENT_SAMPLES, busy));
  const mostMisfit = misfitOf(bestNs) * (1 + SAMPLES_OF_MISFIT / samples) + NO_MISFIT * stretch.length;
  const edgeOf = (sign: 1 | -1): number => {
    const tried = [...misfits.keys()].map((ns) => sign * ns);
    const isPlausible = (ns: number): boolean => misfitOf(sign * ns) <= mostMisfit;
    let inside = Math.max(...tried.filter(isPlausible));
    let outside = Math.min(rangeNs, ...tried.filter((ns) => ns > inside));
    while (outside - inside > PRECISION_NS) {
      const middle = (inside + outside) / 2;
      [inside, outside] = isPlausible(middle) ? [middle, outside] : [inside, middle];
    }
    return (sign * (inside + outside)) / 2;
  };
  const [lowNs, highNs] = [edgeOf(-1), edgeOf(1)];
  return { offsetNs: (lowNs + highNs) / 2, errorNs: Math.max(PRECISION_NS, (highNs - lowNs) / 2) };
}

export function measureOffset(stretch: Stretch, columns: Columns): ClockOffset {
  const first =
    stretch.length > 2 * FIRST_SAMPLES ? offsetIn(stretch.middle(FIRST_SAMPLES), columns) : undefined;
  return first && first.errorNs <= SMALL_ERROR_NS ? first : offsetIn(stretch, columns);
}
