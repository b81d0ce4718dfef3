import type { ProcessInfo } from '../../model/catalog';
import { type Columns, RowFlags } from '../../model/columns';
import { SampledTimes } from '../../model/sampled-times';
import { UntimedEstimate } from '../../model/untimed-estimate';
import { estimateMean, estimateMedian, mean, median, quantileOfSorted, sorted } from '../estimate';
import { type Amount, NO_SHAPE, type RunStatistics, type Scope, type ShapeRuns } from './input';
import { Subsample } from './subsample';
import { Tally, type WholeFrames } from './whole-frames';

/** Some runs, added up in both scopes. */
class ScopeTallies implements Record<Scope, Tally> {
  readonly program = new Tally();
  readonly frame = new Tally();
}

/** Typical times of some runs, in their order. */
export class TypicalTimes {
  readonly #timed = new Subsample();
  #sampled: SampledTimes | undefined;
  #hasUntimed = false;

  add(ns: number, columns: Columns, row: number): void {
    if (columns.flags[row] & RowFlags.Untimed) return void (this.#hasUntimed = true);
    if (columns.weight[row] !== 0) (this.#sampled ??= new SampledTimes()).add(ns, columns, row);
    this.#timed.add(ns);
  }

  /** Runs that were timed for being rare need not be typical, so where there are no others they count as only one. */
  valuesNs(): number[] {
    if (!this.#hasUntimed || !this.#sampled) return this.#timed.values;
    const typicalNs = this.#sampled.typicalNs();
    return typicalNs.length > 0 ? typicalNs : [median(this.#timed.values)];
  }
}

function statisticsOf(samplesNs: number[], meanNs: number): RunStatistics | undefined {
  if (!(mean(samplesNs) > 0)) return undefined;
  const values = sorted(samplesNs);
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantileOfSorted(values, share));
  const [byMedian, byMean] = [estimateMedian(samplesNs, values), estimateMean(samplesNs)];
  return {
    median: { ...byMedian, log: byMedian.log - Math.log(meanNs) },
    mean: { ...byMean, log: byMean.log - Math.log(meanNs) },
    scatter: middle > 0 ? (high - low) / 2 / middle : Infinity,
  };
}

/** Accumulates the runs of one kernel with one shape. */
export class RunSeries {
  readonly #timed = new ScopeTallies();
  readonly #typical = new TypicalTimes();
  /** The runs in which the driver compiled the kernel. */
  #first: ScopeTallies | undefined;
  #untimed: ScopeTallies | undefined;
  #untimedEstimate: UntimedEstimate | undefined;

  constructor(
    private readonly frames: WholeFrames,
    private readonly shape = NO_SHAPE,
  ) {}

  add(ns: number, compiles: boolean, process: ProcessInfo, columns: Columns, row: number): void {
    const isUntimed = columns.flags[row] & RowFlags.Untimed;
    if (isUntimed || columns.weight[row] !== 0) {
      const name = process.names[columns.name[row]];
      (this.#untimedEstimate ??= new UntimedEstimate()).add(name, ns, ns, columns, row);
    }
    let tallies = this.#timed;
    if (isUntimed) tallies = this.#untimed ??= new ScopeTallies();
    else if (compiles) tallies = this.#first ??= new ScopeTallies();
    if (tallies !== this.#first) this.#typical.add(ns, columns, row);
    tallies.program.add(1, ns);
    this.frames.add(tallies.frame, ns, process, columns, row);
  }

  /** How much longer the first runs took than as many others. */
  compilingNs(scope: Scope): number {
    const [first, others] = [this.#first?.[scope], this.#timed.program];
    return first && others.count > 0 ? Math.max(0, first.ns - (first.count * others.ns) / others.count) : 0;
  }

  /** Call it after the frames have been finished. */
  summary(): ShapeRuns {
    const untimedNs = this.#untimed
      ? this.#untimedEstimate!.figures().totalNs / this.#untimed.program.count
      : 0;
    const amount = (scope: Scope, units: number): Amount => {
      const untimed = this.#untimed?.[scope].count ?? 0;
      const [timed, first] = [this.#timed[scope], this.#first?.[scope] ?? new Tally()];
      return {
        count: (timed.count + first.count + untimed) / units,
        ns: (timed.ns + first.ns - this.compilingNs(scope) + untimed * untimedNs) / units,
      };
    };
    const program = amount('program', 1);
    const mayBeCompiling = this.#first !== undefined && this.#timed.program.count === 0;
    const meanNs = program.ns / program.count;
    return {
      ...this.shape,
      program,
      frame: amount('frame', this.frames.count || 1),
      statistics: statisticsOf(mayBeCompiling ? [meanNs] : this.#typical.valuesNs(), meanNs),
      mayBeCompiling,
    };
  }
}
