import { Kind } from '../format/records';
import { type Catalog, type ProcessInfo, processOfMark } from '../model/catalog';
import { type Interval, touches, unionOf } from '../stats/intervals';
import { LazyMap } from '../util/lazy-map';
import type { Batch } from './batch';
import { endOf } from './extent';
import { keepZones } from './filter';
import { processKey } from './part/range';

/** The times of a process that some traces have. They count from the origin of the first trace. */
type Covered = Map<string, Interval[]>;

/**
 * Snapshots of one process may hold the same work. When they are read together, this leaves it to the first that has it.
 * Work is known by its queue and the time of its submit, and a mark by its type and the time of its end.
 */
export class RepeatedWork {
  /** By the key of a process, and then by the name of a queue or the type of a mark. */
  readonly #earlier = new LazyMap<string, Covered>(() => new Map());
  #current = new LazyMap<ProcessInfo, LazyMap<string, [number, number]>>(newExtents);
  #catalog: Catalog | undefined;
  #originNs: bigint | undefined;

  apply(batch: Batch): Batch {
    const { catalog } = batch;
    if (catalog !== this.#catalog) this.#endTrace();
    this.#catalog = catalog;
    if (catalog.processes.length === 0) return batch;
    const offsetNs = Number(catalog.originNs - (this.#originNs ??= catalog.originNs));
    const earlier = new LazyMap((process: ProcessInfo) => this.#earlier.of(processKey(process)));
    const isNew = (process: ProcessInfo, what: string, timeNs: number): boolean => {
      const [extent, ns] = [this.#current.of(process).of(what), timeNs + offsetNs];
      [extent[0], extent[1]] = [Math.min(extent[0], ns), Math.max(extent[1], ns)];
      const covered = earlier.of(process).get(what);
      return !covered || !touches(covered, ns);
    };
    // The first and the last windows may be missing from a snapshot that has some of their work.
    const zones = keepZones(batch, ({ process, track, kind, isWindow, submitNs }) => {
      const keeps = isNew(
        process,
        isWindow ? `windows of ${track.queue?.name}` : (track.queue?.name ?? ''),
        submitNs,
      );
      if (!keeps && kind === Kind.Submit) track.cost.repeatedSubmissions++;
      return keeps;
    });
    const marks = batch.marks.filter((mark) =>
      isNew(processOfMark(mark), mark.type, mark.type === 'window' ? mark.timeNs : endOf(mark)),
    );
    return batch.with(zones, marks);
  }

  #endTrace(): void {
    for (const [process, extents] of this.#current) {
      if (!process.snapshot) continue;
      const covered = this.#earlier.of(processKey(process));
      for (const [what, extent] of extents)
        covered.set(what, unionOf([...(covered.get(what) ?? []), extent]));
    }
    this.#current = new LazyMap(newExtents);
  }
}

function newExtents(): LazyMap<string, [number, number]> {
  return new LazyMap(() => [Infinity, -Infinity]);
}
