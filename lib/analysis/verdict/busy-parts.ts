import { Kind } from '../../format/records';
import { RowFlags } from '../../model/columns';
import { isOutermostWork } from '../../model/kinds';
import { groupsBy } from '../../query/groups';
import { Totals } from '../../query/totals';
import type { WorkRow } from '../../query/work';
import { sum } from '../../util/sum';

/** A row of the table by name. */
export interface NamedWork {
  name: string;
  totalNs: number;
  /** The part of that which timestamps added. */
  timestampNs: number;
  /** A limit on the overhead left some of its runs untimed. */
  estimated: boolean;
}

/** Tells the GPU's own work from its copies to and from the host. */
export class BusyParts {
  readonly #uploads = new Totals();
  readonly #readbacks = new Totals();
  readonly #work = groupsBy(['name'], () => new Totals());

  add(zone: WorkRow): void {
    const { kind, flags } = zone;
    if (flags & RowFlags.Upload) this.#uploads.add(zone, zone.selfNs, zone.selfNs);
    else if (flags & RowFlags.Readback) this.#readbacks.add(zone, zone.selfNs, zone.selfNs);
    else if (flags & RowFlags.InPass) return;
    else if (isOutermostWork(kind) || (kind === Kind.Barrier && zone.process.detail === 'barrier'))
      this.#work.add(zone);
  }

  /** `busyNs` is the time of all queues, of which the copies are a part. */
  copies(busyNs: number): { uploadNs: number; readbackNs: number } {
    const all = [this.#uploads, this.#readbacks, ...this.#work.all.map(({ contents }) => contents)];
    const timesNs = all.map((totals) => totals.rawTotals().selfNs);
    // Untimed work may overlap, and so take less time than its estimates add up to.
    const scale = Math.min(1, busyNs / (sum(timesNs) || 1));
    return { uploadNs: scale * timesNs[0], readbackNs: scale * timesNs[1] };
  }

  work(): NamedWork[] {
    return this.#work.all.map(({ values: [name], contents }) => {
      const { totalNs, timestampNs = 0, timed } = contents.rawTotals();
      return { name: name as string, totalNs, timestampNs, estimated: timed !== undefined };
    });
  }
}
