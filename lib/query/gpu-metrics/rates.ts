// What a sample counted is the sum of what each run in it did. So the rates of the columns are those that explain all the
// samples best, also for kernels that are far shorter than one. docs/guides/gpu-metrics.md explains the margins.

import { LeastSquares } from '../../stats/least-squares';
import { sum } from '../../util/sum';
import { IDLE } from './columns';
import type { Overlaps } from './overlaps';
import type { Metric, Stretch } from './stretch';

/** The weight of idle time beside busy time. A small one makes a lone kernel's rate its amount over its time. */
const IDLE_WEIGHT = 0.02;
/** Where a sample is shared between kernels, this much of the smaller parts may be misjudged however good the fit is. */
const LEAST_MISFIT = 0.25;
/** This much of the misfit of such samples is taken to be the same in each, so that it does not average out. */
const SYSTEMATIC_MISFIT = 0.1;
/** For this long in each run, a kernel may get the rates of its neighbours, as they ramp up and down. */
const EDGE_NS = 1500;

export interface Rate {
  readonly share: number;
  /** These two are added. The noise averages out over several stretches, and the margin does not. */
  readonly margin: number;
  readonly noise: number;
  /** The share if all that its samples hold were its own. */
  readonly most: number;
}

/** The fit of one stretch, for one offset of the clocks. */
class Fit {
  readonly solver: LeastSquares;
  readonly rates = new Map<Metric, Float64Array>();

  constructor(stretch: Stretch, overlaps: Overlaps, sampleWeights: readonly number[]) {
    const weights = sampleWeights.map(
      (weight, i) => weight / (overlaps.busyNs[i] + IDLE_WEIGHT * stretch.durationOf(i)),
    );
    this.solver = new LeastSquares(overlaps, weights);
    for (const [metric, amounts] of stretch.amounts) this.rates.set(metric, this.solver.fit(amounts));
  }

  shareOf(metric: Metric, mix: Float64Array): number {
    return this.rates.get(metric)!.reduce((total, rate, column) => total + rate * mix[column], 0);
  }
}

export class Rates {
  readonly #fit: Fit;
  /** With the clocks as far off as they may be, each way. */
  readonly #shifted: Fit[];
  readonly #misfits = new Map<Metric, Float64Array>();

  constructor(
    private readonly stretch: Stretch,
    overlaps: Overlaps,
    shifted: readonly Overlaps[],
    private readonly weights: readonly number[],
  ) {
    this.#fit = new Fit(stretch, overlaps, weights);
    this.#shifted = shifted.map((each) => new Fit(stretch, each, weights));
    for (const [metric, amounts] of stretch.amounts) {
      const sides = this.#fit.solver.predict(this.#fit.rates.get(metric)!);
      this.#misfits.set(
        metric,
        sides.map((side, i) => Math.abs(amounts[i] - side)),
      );
    }
  }

  /** Those of some runs together. `mix` has each column's part of their time. The `runs` that have usable samples take `ns`. */
  of(mix: Float64Array, ns: number, runs: number): Map<Metric, Rate> {
    const { influences, open } = this.#fit.solver.influenceOn(mix);
    const { own, others } = this.#split(mix);
    const edges = Math.min(1, (runs * EDGE_NS) / ns);
    const { weights } = this;
    const ownNs = sum(own.map((each, i) => (weights[i] > 0 ? each : 0)));
    const weightedNs = sum(own.map((each, i) => weights[i] * each));
    const rates = new Map<Metric, Rate>();
    for (const [metric, amounts] of this.stretch.amounts) {
      const [share, misfits] = [this.#fit.shareOf(metric, mix), this.#misfits.get(metric)!];
      let [squares, systematic, ofNeighbours, held] = [0, 0, 0, 0];
      for (let i = 0; i < influences.length; i++) {
        if (influences[i] === 0) continue;
        const busyNs = own[i] + others[i] || 1;
        const least = (LEAST_MISFIT * amounts[i] * Math.min(own[i], others[i])) / busyNs;
        // Runs that are alone in a sample may vary at will, if the sample counts as much as it does in their true mean.
        const isAlone = own[i] > 0 && others[i] === 0;
        const excess = influences[i] - (isAlone ? (weights[i] * ownNs) / (weightedNs * ns) : 0);
        squares += (excess * Math.max(misfits[i], least)) ** 2;
        systematic += (Math.abs(influences[i]) * misfits[i] * others[i]) / busyNs;
        if (others[i] > 0) ofNeighbours += (own[i] * Math.abs(amounts[i] - share * busyNs)) / busyNs;
        if (own[i] > 0) held += weights[i] * amounts[i];
      }
      const byClocks = Math.max(...this.#shifted.map((fit) => Math.abs(fit.shareOf(metric, mix) - share)));
      const margin = SYSTEMATIC_MISFIT * systematic + (edges * ofNeighbours) / ownNs + byClocks + open;
      rates.set(metric, { share, margin, noise: 2 * Math.sqrt(squares), most: held / weightedNs });
    }
    return rates;
  }

  /** For each sample, the ns of those runs and of all others. */
  #split(mix: Float64Array): Record<'own' | 'others', Float64Array> {
    const { solver } = this.#fit;
    return {
      own: solver.predict(mix.map((part) => Number(part > 0))),
      others: solver.predict(mix.map((part, column) => Number(part === 0 && column !== IDLE))),
    };
  }
}
