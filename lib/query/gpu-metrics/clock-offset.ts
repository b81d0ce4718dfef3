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

export interface ClockOffset {
  /** To be added to the times of the runs. */
  readonly offsetNs: number;
  /** How far that may still be off. */
  readonly errorNs: number;
}

export const searchRangeOf = (clockErrorNs: number): number =>
  Math.min(MAX_ERROR_NS, SAMPLES_ERROR_NS + clockErrorNs);

function misfitAt(stretch: Stretch, columns: Columns, offsetNs: number, weights: Float64Array): number {
  const fit = new LeastSquares(new Overlaps(stretch, columns, offsetNs), weights);
  let misfit = 0;
  for (const metric of ['multiprocessors', 'memory', 'issue'] as const) {
    const amounts = stretch.amounts.get(metric);
    if (amounts)
      fit.predict(fit.fit(amounts)).forEach((side, i) => (misfit += weights[i] * (amounts[i] - side) ** 2));
  }
  return misfit;
}

export function measureOffset(stretch: Stretch, columns: Columns): ClockOffset {
  const rangeNs = searchRangeOf(stretch.runs.reduce((most, run) => Math.max(most, run.clockErrorNs), 0));
  const [switching, active] = [stretch.amounts.get('switching'), stretch.amounts.get('multiprocessors')];
  const weights = Float64Array.from(stretch.startsNs, (_, i) =>
    switching?.[i] ? 0 : 1 / stretch.durationOf(i),
  );
  const misfits = new Map<number, number>();
  const misfitOf = (ns: number): number =>
    misfits.get(ns) ?? misfits.set(ns, misfitAt(stretch, columns, ns, weights)).get(ns)!;
  const bestOf = (tried: number[]): number =>
    tried.reduce((best, ns) => (Math.abs(ns) <= rangeNs && misfitOf(ns) < misfitOf(best) ? ns : best));

  const steps = Math.min(MAX_STEPS, Math.ceil((4 * rangeNs) / stretch.intervalNs));
  let stepNs = rangeNs / steps;
  let offsetNs = bestOf([0, ...Array.from({ length: 2 * steps + 1 }, (_, step) => (step - steps) * stepNs)]);
  while ((stepNs /= 2) > PRECISION_NS / 2)
    offsetNs = bestOf([offsetNs, offsetNs - stepNs, offsetNs + stepNs]);

  const busy = Math.min(MAX_INDEPENDENT_SAMPLES, active?.filter(Boolean).length ?? stretch.length);
  const plausible = misfitOf(offsetNs) * (1 + SAMPLES_OF_MISFIT / Math.max(1, busy));
  if (misfitOf(0) <= plausible) offsetNs = 0;
  // The error reaches to the nearest offset that was ruled out, beyond the farthest that was not.
  const distances = [...misfits].map(([ns, misfit]) => ({
    ns: Math.abs(ns - offsetNs),
    isOut: misfit > plausible,
  }));
  const farthestNs = Math.max(...distances.map(({ ns, isOut }) => (isOut ? 0 : ns)));
  const errorNs = Math.min(
    rangeNs,
    ...distances.flatMap(({ ns, isOut }) => (isOut && ns > farthestNs ? ns : [])),
  );
  return { offsetNs, errorNs: Math.max(PRECISION_NS, errorNs) };
}
