// `--zone` and `--slowest`. One pass notes where the work of some runs lies, and the next keeps only that.

import { Activity, Kind } from '../../format/records';
import { type Catalog, type Mark, type ProcessInfo, processOfMark } from '../../model/catalog';
import { isNamedScope } from '../../model/kinds';
import { type Interval, touches, unionOf } from '../../stats/intervals';
import { LazyMap } from '../../util/lazy-map';
import type { Batch } from '../batch';
import { endOf, type TraceExtent } from '../extent';
import { keepZones } from '../filter';
import type { ZoneRow } from '../zone-row';
import type { Turn, ZoneRun } from './run';
import type { Series, SlowRun } from './series';

/** A list that is filled in any order, and then asked. */
class Ranges {
  #intervals: Interval[] = [];
  #isSorted = true;

  add(interval: Interval): void {
    this.#intervals.push(interval);
    this.#isSorted = false;
  }

  has(from: number, to = from): boolean {
    if (!this.#isSorted) [this.#intervals, this.#isSorted] = [unionOf(this.#intervals), true];
    return touches(this.#intervals, from, to);
  }
}

/** Where the selected work of one process lies. */
class Selected {
  /** Those of the program's own zones. */
  readonly ids = new Set<number>();
  readonly times = new Ranges();
  readonly submitsNs = new Ranges();
  /** By the index of a track. */
  readonly queues = new LazyMap<number, Record<'automaticIds' | 'wholeSubmitsNs' | 'wholeTimes', Ranges>>(
    () => ({
      automaticIds: new Ranges(),
      wholeSubmitsNs: new Ranges(),
      wholeTimes: new Ranges(),
    }),
  );

  keepsZone({ id, kind, zoneId, parentId, track, submitNs, startNs, endNs }: ZoneRow): boolean {
    // A zone in a command buffer has the same id each time that it is submitted.
    if (this.ids.has(kind === Kind.Zone ? id : zoneId) && this.times.has(submitNs) && this.times.has(endNs))
      return true;
    const queue = this.queues.get(track.index);
    if (!queue) return false;
    if (
      kind === Kind.Zone ? parentId % 2 === 0 && queue.automaticIds.has(parentId) : queue.automaticIds.has(id)
    )
      return true;
    return (
      queue.wholeSubmitsNs.has(submitNs) &&
      (!isNamedScope(kind) || (queue.wholeTimes.has(startNs) && queue.wholeTimes.has(endNs)))
    );
  }

  keepsMark(mark: Mark): boolean {
    switch (mark.type) {
      case 'window':
        return this.ids.has(mark.id);
      case 'hostSpan':
        if (mark.zoneId) return this.ids.has(mark.zoneId);
        if (mark.use || mark.activity === Activity.Submit) return this.submitsNs.has(mark.timeNs, mark.endNs);
        return this.times.has(mark.timeNs, mark.endNs);
      case 'cpuTime':
      case 'counter':
        return this.times.has(mark.timeNs, endOf(mark));
      case 'unseen':
      case 'untimed':
        return this.submitsNs.has(mark.timeNs);
      // These describe a whole process or GPU, and would take the work of others for that of the selection.
      case 'frame':
      case 'gpuMetrics':
        return false;
    }
  }
}

/** What the first pass has found out. */
export interface ZoneSurvey {
  readonly name: string;
  /** Undefined if none of the zones was timed. */
  readonly series: Series | undefined;
  /** Present with `--slowest`. */
  readonly only: SlowRun | undefined;
  readonly extent: TraceExtent;
}

export class ZoneSelection {
  survey!: ZoneSurvey;
  runs = 0;
  /** Each pass decodes anew, so a process is known by its place among the traces. */
  readonly #byPlace = new LazyMap<string, Selected>(() => new Selected());
  readonly #byProcess = new Map<ProcessInfo, Selected>();
  #catalogs: Catalog[] = [];

  /** Call it with each batch of the first pass. */
  noteBatch({ catalog }: Batch): void {
    if (!this.#catalogs.includes(catalog)) this.#catalogs.push(catalog);
  }

  /** The run may have dropped its lists, which are given apart. */
  add(run: ZoneRun, turns: readonly Turn[], innerIds: readonly number[]): void {
    const selected = this.#of(run.catalog, run.process);
    this.runs++;
    selected.times.add([run.startNs, run.endNs]);
    for (const { submitNs } of turns) selected.submitsNs.add([submitNs, submitNs]);
    if (run.automaticIds) selected.queues.of(run.places[0].track.index).automaticIds.add(run.automaticIds);
    else for (const id of [run.id, ...innerIds]) selected.ids.add(id);
    for (const { place, submitsNs } of run.wholeSubmits) {
      const queue = selected.queues.of(place.track.index);
      queue.wholeSubmitsNs.add(submitsNs);
      queue.wholeTimes.add([place.startNs, place.startNs + place.durationNs]);
    }
  }

  /** Ends the first pass. */
  finish(survey: ZoneSurvey): this {
    this.survey = survey;
    this.#catalogs = [];
    return this;
  }

  apply(batch: Batch): Batch {
    const { catalog } = batch;
    this.noteBatch(batch);
    return batch.with(
      keepZones(batch, (zone) => this.#of(catalog, zone.process).keepsZone(zone)),
      batch.marks.filter((mark) => this.#of(catalog, processOfMark(mark)).keepsMark(mark)),
    );
  }

  #of(catalog: Catalog, process: ProcessInfo): Selected {
    let selected = this.#byProcess.get(process);
    if (selected) return selected;
    selected = this.#byPlace.of(`${this.#catalogs.indexOf(catalog)} ${catalog.processes.indexOf(process)}`);
    this.#byProcess.set(process, selected);
    return selected;
  }
}
