import type { Batch } from './batch';
import type { Catalog, Mark } from '../model/catalog';
import { startsTrace } from '../model/host-spans';
import { forEachTimedZone, type ZoneRow } from './zone-row';

/** When a mark ends. One without a duration ends when it begins. */
export function endOf(mark: Mark): number {
  return 'endNs' in mark ? mark.endNs : mark.timeNs;
}

/** Finds when some traces begin and end. Its times count from `originNs`. */
export class TraceExtent {
  /** Those that have a process, in the order in which they were read. */
  readonly catalogs = new Set<Catalog>();
  /** The `placedNs` of the first of them. */
  originNs = 0n;
  /** The first zone or mark, which is zero on the ruler of the HTML report. */
  startNs = Infinity;
  endNs = -Infinity;
  /** Without zones, this stays -Infinity. */
  lastSubmitNs = -Infinity;

  #offsetNs = 0;

  add(batch: Batch): void {
    this.addMarks(batch);
    forEachTimedZone(batch, (zone) => this.addZone(zone));
  }

  /** With `addZone()` for each of the batch's timed zones, this does what `add()` does. */
  addMarks({ catalog, marks }: Batch): void {
    if (catalog.processes.length === 0) return;
    if (this.catalogs.size === 0) this.originNs = catalog.placedNs;
    this.catalogs.add(catalog);
    this.#offsetNs = this.offsetOf(catalog);
    for (const mark of marks) if (startsTrace(mark)) this.#widen(mark.timeNs, endOf(mark));
  }

  addZone({ startNs, endNs, submitNs }: ZoneRow): void {
    this.#widen(startNs, endNs);
    this.lastSubmitNs = Math.max(this.lastSubmitNs, submitNs + this.#offsetNs);
  }

  /** Added to a time in a batch of this catalog, it gives a time that counts from `originNs`. */
  offsetOf(catalog: Catalog): number {
    return Number(catalog.placedNs - this.originNs);
  }

  #widen(startNs: number, endNs: number): void {
    this.startNs = Math.min(this.startNs, startNs + this.#offsetNs);
    this.endNs = Math.max(this.endNs, endNs + this.#offsetNs);
  }
}
