import { Kind } from '../../format/records';
import { type Catalog, lacksStart, type ProcessInfo } from '../../model/catalog';
import { survivesRounding } from '../../model/rounding';
import { touches, unionOf } from '../../stats/intervals';
import { LazyMap } from '../../util/lazy-map';
import type { Batch } from '../batch';
import type { Contents } from '../contents/contents';
import { Ingredients } from '../contents/ingredients';
import type { Visitor } from '../reading';
import type { ZoneRow } from '../zone-row';
import { hostCausesOf } from './host-causes';
import { othersAhead, othersBehind } from './neighbours';
import { ProcessRuns } from './process-runs';
import type { ZoneRun } from './run';
import { type Figures, figuresOf, MIN_RUNS, Series, type SlowRun } from './series';
import { type Split, splitOf } from './split';

/** With this many names, a new one takes the place of the rare one that ran least lately, if there is such. */
const MAX_SERIES = 256;
/** With more host spans and CPU times than this, a process forgets the older half. */
const MAX_MARKS = 1 << 17;
/** Before that, it explains this many of the slow runs in them. */
const MAX_EXPLAINED = 48;
/** The neighbours of slow runs are looked up after this many turns, which the queues still have then. */
const LOOK_UP_AFTER = 4096;

/** The runs that a reader has asked for. */
export interface Wanted {
  readonly name: string;
  readonly onRun: (run: ZoneRun) => void;
}

/**
 * Follows single runs of zones, to find the slowest and say what made them slow. Unless a name is wanted, it looks for
 * outliers: among the program's own zones, and outside those, among its outermost labels and its submissions.
 */
export class ZoneRuns implements Visitor {
  readonly series = new Map<string, Series>();
  /** The keys of those that have too few runs to be judged, in the order of their latest. */
  readonly #rare = new Set<string>();
  readonly #ingredients = new Ingredients();
  readonly #processes = new LazyMap((process: ProcessInfo) => {
    const runs: ProcessRuns = new ProcessRuns(
      this.#catalog!,
      process,
      this.#ingredients,
      !!this.wanted,
      (run) => this.#addOwn(runs, run),
    );
    return runs;
  });
  /** When the first run of each series ended in each process. */
  readonly #warmNs = new LazyMap<ProcessRuns, WeakMap<Series, number>>(() => new WeakMap());
  readonly #lookedUpAt = new Map<ProcessRuns, number>();
  #catalog: Catalog | undefined;

  constructor(readonly wanted?: Wanted) {}

  beginBatch({ catalog, marks }: Batch): void {
    if (catalog !== this.#catalog) this.finish();
    this.#catalog = catalog;
    for (const runs of this.#processes.values()) this.#catchUp(runs, false);
    for (const mark of marks) {
      if (mark.type === 'window') this.#processes.of(mark.process).addWindow(mark);
      else if (mark.type === 'hostSpan') this.#processes.of(mark.process).addSpan(mark);
      else if (mark.type === 'frame') this.#processes.of(mark.process).hasFrames = true;
      else if (mark.type === 'cpuTime') this.#processes.of(mark.process).marks.push(mark);
    }
  }

  addZone(zone: ZoneRow): void {
    const runs = this.#processes.of(zone.process);
    runs.addZone(zone);
    if (zone.kind === Kind.Zone) return;
    const key = this.wanted
      ? zone.name.text === this.wanted.name && zone.name.text
      : outlierKeyOf(zone, runs);
    if (key !== false) this.#addAutomatic(runs, zone, key);
  }

  /** Call it after the last batch. */
  finish(): void {
    for (const [process, runs] of this.#processes) {
      this.#catchUp(runs, true);
      this.#processes.delete(process);
      this.#warmNs.delete(runs);
      this.#lookedUpAt.delete(runs);
    }
  }

  #seriesOf(key: string): Series | undefined {
    let series = this.series.get(key);
    if (series && series.elapsed.count >= MIN_RUNS) return series;
    if (!series && this.series.size === MAX_SERIES) {
      const [oldest] = this.#rare;
      if (!this.#rare.delete(oldest)) return undefined;
      this.series.delete(oldest);
    }
    if (!series) this.series.set(key, (series = new Series()));
    this.#rare.delete(key);
    if (series.elapsed.count + 1 < MIN_RUNS) this.#rare.add(key);
    return series;
  }

  #addOwn(runs: ProcessRuns, run: ZoneRun): void {
    if (this.wanted ? run.name.text !== this.wanted.name : run.isShared) return;
    this.wanted?.onRun(run);
    const series = this.#seriesOf(run.name.text);
    if (!series) return;
    const split = splitOf(run, runs.queues);
    this.#add(
      runs,
      series,
      run,
      figuresOf(run, split),
      () => [run, split],
      () => run.contents,
    );
  }

  #addAutomatic(runs: ProcessRuns, zone: ZoneRow, key: string): void {
    const describe = (): [ZoneRun, Split] => {
      const run = runs.runAround(zone);
      return [run, splitOf(run, runs.queues)];
    };
    const contents = (): Contents | undefined =>
      runs.queues.of(zone.track).zones.contentsOfLast(this.#ingredients);
    const described = this.wanted && describe();
    if (described) this.wanted.onRun(described[0]);
    const series = zone.isTimed && survivesRounding(zone.roundingNs, zone.busyNs) && this.#seriesOf(key);
    if (!series) return;
    // Its wait for its start may be one for a semaphore or for the display, which is no fault of its own.
    const figures = { ownNs: zone.busyNs, apartNs: zone.durationNs, activeNs: zone.durationNs };
    const times = { startNs: Math.min(zone.submitNs, zone.startNs), endNs: zone.endNs };
    this.#add(runs, series, times, figures, described ? () => described : describe, contents);
  }

  /** The two functions are called only for the few runs that are kept. */
  #add(
    runs: ProcessRuns,
    series: Series,
    { startNs, endNs }: Pick<ZoneRun, 'startNs' | 'endNs'>,
    figures: Figures,
    describe: () => [ZoneRun, Split],
    contentsOf: () => Contents | undefined,
  ): void {
    let kept: Pick<SlowRun, 'run' | 'split' | 'contents'> | undefined;
    const keep = (): NonNullable<typeof kept> => {
      if (kept) return kept;
      const [[run, split], contents] = [describe(), contentsOf()];
      contents?.settle(run.tracingNs);
      return (kept = { run, split, contents });
    };
    series.add(endNs - startNs, figures);
    series.typical.add(() => keep().contents);
    if (!this.wanted && this.#isWarmUp(runs, series, startNs, endNs)) return;
    series.offer(figures, () => {
      const { run, split } = keep();
      return {
        ...figures,
        ...keep(),
        host: { onHost: split.onHost, turns: run.turns, waits: run.waits },
        innerIds: run.innerIds,
      };
    });
  }

  /** The first run is expected to be slow, and so are those that began meanwhile. Other findings tell of that. */
  #isWarmUp(runs: ProcessRuns, series: Series, startNs: number, endNs: number): boolean {
    const warmNs = this.#warmNs.of(runs);
    if (!warmNs.has(series))
      warmNs.set(
        series,
        lacksStart(runs.catalog, runs.process) || runs.followsOtherTrace ? -Infinity : endNs,
      );
    return startNs <= warmNs.get(series)!;
  }

  /** Counts the runs that are whole, and explains the slow ones while the process still has what that takes. */
  #catchUp(runs: ProcessRuns, isAtEnd: boolean): void {
    runs.countEnded(isAtEnd);
    const isFull = runs.marks.length > MAX_MARKS;
    if (!isAtEnd && !isFull && runs.progress - (this.#lookedUpAt.get(runs) ?? 0) < LOOK_UP_AFTER) return;
    this.#lookedUpAt.set(runs, runs.progress);
    const slow = [...this.series.values()]
      .flatMap(({ slowRuns }) => slowRuns)
      .filter(({ run }) => run.process === runs.process);
    for (const each of slow) {
      if (each.behind || !(isAtEnd || runs.progress - each.run.progress >= LOOK_UP_AFTER)) continue;
      each.ahead = othersAhead(each.run, each.host.turns, each.split.queued, runs.queues);
      each.behind = othersBehind(each.run, each.host.turns, runs.queues);
    }
    if (!isAtEnd && !isFull) return;
    const keptFromNs = isAtEnd ? Infinity : runs.marks[runs.marks.length >> 1].endNs;
    const due = slow.filter(({ hostTimesNs, run }) => !hostTimesNs && run.startNs < keptFromNs);
    due.sort((a, b) => b.apartNs - a.apartNs).splice(MAX_EXPLAINED);
    const times = unionOf(due.map(({ run }) => [run.startNs, run.endNs]));
    const near = runs.marks.filter(({ timeNs, endNs }) => touches(times, timeNs, endNs));
    for (const each of due) each.hostTimesNs = hostCausesOf(each.host, near);
    runs.marks = runs.marks.slice(runs.marks.length >> 1);
  }
}

/** Submissions are compared with those that begin with the same work. It is false for a zone that is not searched. */
function outlierKeyOf(zone: ZoneRow, runs: ProcessRuns): string | false {
  // The findings about frames tell of these.
  if (runs.hasFrames) return false;
  if (zone.kind === Kind.Label) return zone.zoneId === 0 && zone.depth <= 1 && `label ${zone.name.text}`;
  if (zone.kind !== Kind.Submit) return false;
  const queue = runs.queues.of(zone.track);
  const { firstWork } = queue;
  queue.firstWork = undefined;
  return zone.zoneId === 0 && firstWork !== undefined && `submit ${firstWork}`;
}
