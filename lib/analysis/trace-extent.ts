import type { Batch } from '../model/batch';
import type { Catalog, Mark } from '../model/catalog';
import { startsTrace } from '../model/host-spans';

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
  /** It is -Infinity if there are no zones. */
  lastSubmitNs = -Infinity;

  add({ catalog, marks, slices }: Batch): void {
    if (catalog.processes.length === 0) return;
    if (this.catalogs.size === 0) this.originNs = catalog.placedNs;
    this.catalogs.add(catalog);
    let [startNs, endNs, lastSubmitNs] = [Infinity, -Infinity, -Infinity];
    for (const mark of marks) {
      if (!startsTrace(mark)) continue;
      startNs = Math.min(startNs, mark.timeNs);
      endNs = Math.max(endNs, endOf(mark));
    }
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        startNs = Math.min(startNs, columns.startNs[row]);
        endNs = Math.max(endNs, columns.startNs[row] + columns.durationNs[row]);
        lastSubmitNs = Math.max(lastSubmitNs, columns.submitNs[row]);
      }
    }
    const offsetNs = this.offsetOf(catalog);
    this.startNs = Math.min(this.startNs, startNs + offsetNs);
    this.endNs = Math.max(this.endNs, endNs + offsetNs);
    this.lastSubmitNs = Math.max(this.lastSubmitNs, lastSubmitNs + offsetNs);
  }

  /** Added to a time in a batch of this catalog, it gives a time that counts from `originNs`. */
  offsetOf(catalog: Catalog): number {
    return Number(catalog.placedNs - this.originNs);
  }
}
