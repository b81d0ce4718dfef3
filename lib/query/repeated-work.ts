import { Kind } from '../format/records';
import { type Catalog, type ProcessInfo, processOfMark } from '../model/catalog';
import { type Interval, touches, unionOf } from '../stats/intervals';
import { LazyMap } from '../util/lazy-map';
import type { Batch } from './batch';
import { endOf } from './extent';
import { keepZones } from './filter';
import { processKey } from './part/range';

/** What the earlier traces and the current one have of one sort of thing, such as the work of a queue. */
class Seen {
  /** Times count from the origin of the first trace. */
  #earlierNs: Interval[] = [];
  #earlierIds: Interval[] = [];
  #firstNs = Infinity;
  #lastNs = -Infinity;
  #ids: [number, number][] = [];

  /** A trace has all between its first and its last time, except for windows that cross its ends. Those give their id. */
  isNew(ns: number, id?: number): boolean {
    [this.#firstNs, this.#lastNs] = [Math.min(this.#firstNs, ns), Math.max(this.#lastNs, ns)];
    const last = this.#ids.at(-1);
    // The ids of windows are odd.
    if (last && id === last[1] + 2) last[1] = id;
    else if (id !== undefined) this.#ids.push([id, id]);
    return !touches(this.#earlierNs, ns) || (id !== undefined && !touches(this.#earlierIds, id));
  }

  endTrace(): void {
    if (this.#firstNs === Infinity) return;
    this.#earlierNs = unionOf([...this.#earlierNs, [this.#firstNs, this.#lastNs]]);
    this.#earlierIds = unionOf([...this.#earlierIds, ...this.#ids]);
    [this.#firstNs, this.#lastNs, this.#ids] = [Infinity, -Infinity, []];
  }
}

/**
 * Traces of one process, such as its snapshots, may hold the same work. When they are read together, this leaves it to
 * the first that has it. Work is known by its queue and the time of its submit, and a mark by its type and its end.
 */
export class RepeatedWork {
  /** By the key of a process, and then by the name of a queue or the type of a mark. */
  readonly #seen = new LazyMap((_: string) => new LazyMap((_: string) => new Seen()));
  readonly #current = new Set<ProcessInfo>();
  #catalog: Catalog | undefined;
  #originNs: bigint | undefined;

  /** With `onlyName`, it drops only zones of that name. So each of their runs stays whole, in the first trace that has it. */
  constructor(private readonly onlyName?: string) {}

  apply(batch: Batch): Batch {
    const { catalog } = batch;
    if (catalog !== this.#catalog) this.#endTrace();
    this.#catalog = catalog;
    if (catalog.processes.length === 0) return batch;
    const offsetNs = Number(catalog.originNs - (this.#originNs ??= catalog.originNs));
    const seen = new LazyMap(
      (process: ProcessInfo) => (this.#current.add(process), this.#seen.of(processKey(process))),
    );
    const isSpared = (name?: string): boolean => this.onlyName !== undefined && name !== this.onlyName;
    const zones = keepZones(batch, ({ process, track, kind, id, name, isWindow, submitNs }) => {
      if (isSpared(name.text)) return true;
      const what = isWindow ? `windows of ${track.queue?.name}` : (track.queue?.name ?? '');
      const keeps = seen
        .of(process)
        .of(what)
        .isNew(submitNs + offsetNs, isWindow ? id : undefined);
      if (!keeps && kind === Kind.Submit) track.cost.repeatedSubmissions++;
      return keeps;
    });
    const marks = batch.marks.filter((mark) => {
      const window = mark.type === 'window' ? mark : undefined;
      if (isSpared(window?.name.text)) return true;
      return seen
        .of(processOfMark(mark))
        .of(mark.type)
        .isNew(endOf(mark) + offsetNs, window?.id);
    });
    return batch.with(zones, marks);
  }

  #endTrace(): void {
    for (const process of this.#current)
      for (const each of this.#seen.of(processKey(process)).values()) each.endTrace();
    this.#current.clear();
  }
}
