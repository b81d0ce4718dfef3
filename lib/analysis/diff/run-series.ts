import type { FirstRun } from '../../query/first-runs';
import { SampledTimes } from '../../query/sampled-times';
import { Totals } from '../../query/totals';
import type { ZoneRow } from '../../query/zone-row';
import { estimateMean, estimateMedian, mean, median, sorted, spreadOf } from '../../stats/estimate';
import { Subsample } from '../../stats/subsample';
import { sum } from '../../util/sum';
import {
  type Amount,
  type Basis,
  NO_SHAPE,
  type RunStatistics,
  type SeriesAmount,
  type ShapeRuns,
} from './input';
import { noRuns, type WholeFrames } from './whole-frames';

/** Typical times of some runs, in their order. */
export class TypicalTimes {
  readonly #timed = new Subsample();
  #sampled: SampledTimes | undefined;
  #hasUntimed = false;

  add(zone: ZoneRow, ns: number): void {
    if (!zone.isTimed) return void (this.#hasUntimed = true);
    if (zone.weight !== 0) (this.#sampled ??= new SampledTimes()).add(zone, ns);
    this.#timed.add(ns);
  }

  /** Runs that were timed for being rare need not be typical, so where there are no others they count as only one. */
  valuesNs(): number[] {
    if (!this.#hasUntimed || !this.#sampled) return this.#timed.values;
    const typicalNs = this.#sampled.typicalNs();
    return typicalNs.length > 0 ? typicalNs : [median(this.#timed.values)];
  }
}

function statisticsOf(samplesNs: number[]): RunStatistics | undefined {
  if (!(mean(samplesNs) > 0)) return undefined;
  const values = sorted(samplesNs);
  return {
    median: estimateMedian(samplesNs, values),
    mean: estimateMean(samplesNs),
    scatter: spreadOf(values) / 2,
  };
}

/** Accumulates the runs of one kernel with one shape. */
export class RunSeries {
  readonly #totals = new Totals();
  readonly #typical = new TypicalTimes();
  readonly #timedInFrames = noRuns();
  readonly #untimedInFrames = noRuns();
  /** The runs in which the driver compiled the kernel. `part` is the fraction of such a run that lies in this series. */
  readonly #firstRuns: { run: FirstRun; part: number; inFrames: Amount }[] = [];

  constructor(
    private readonly frames: WholeFrames,
    private readonly shape = NO_SHAPE,
  ) {}

  add(zone: ZoneRow, ns: number, firstRun?: FirstRun): void {
    this.#totals.add(zone, ns, ns);
    this.frames.add(zone.isTimed ? this.#timedInFrames : this.#untimedInFrames, ns, zone);
    if (!firstRun || !zone.isTimed) return this.#typical.add(zone, ns);
    const first = { run: firstRun, part: Math.min(1, ns / (zone.busyNs || 1)), inFrames: noRuns() };
    this.#firstRuns.push(first);
    this.frames.add(first.inFrames, ns, zone);
  }

  /** Call it after the last batch. */
  summary(): ShapeRuns {
    const { count, timed = count, totalNs, timestampNs = 0 } = this.#totals.rawTotals();
    const program = this.#amount('program', count, totalNs);
    const [inFrames, untimed] = [this.#timedInFrames, this.#untimedInFrames.count];
    const untimedNs = untimed && (untimed * this.#totals.unsampledNs) / (count - timed);
    const hasOnlyFirstRuns = timed > 0 && timed === this.#firstRuns.length;
    return {
      ...this.shape,
      program,
      frame: this.#amount('frame', inFrames.count + untimed, inFrames.ns + untimedNs),
      statistics: statisticsOf(hasOnlyFirstRuns ? [program.ns / count] : this.#typical.valuesNs()),
      mayBeCompiling: hasOnlyFirstRuns && this.#firstRuns.some(({ run }) => run.isOnlyRun),
      timestampNs: timestampNs / (count || 1),
    };
  }

  #amount(per: Basis, count: number, ns: number): SeriesAmount {
    // An only run is all kept, since its work would be unknown otherwise.
    const counted = this.#firstRuns.filter(
      ({ run, inFrames }) => !run.isOnlyRun && (per === 'program' || inFrames.count > 0),
    );
    const compilingNs = sum(counted.map(({ run, part }) => part * run.compilingNs));
    const units = (per === 'frame' && this.frames.count) || 1;
    return { count: count / units, ns: (ns - compilingNs) / units, compilingNs: compilingNs / units };
  }
}
