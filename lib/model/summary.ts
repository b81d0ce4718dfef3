import { type Kind, KINDS } from '../format/records';
import type { Batch } from './batch';
import type { Track } from './catalog';
import type { Columns } from './columns';
import { Distribution } from './distribution';
import { byName, type GroupKey, type ZoneAccumulator, ZoneGroups } from './grouping';
import type { ZoneSummary } from './types';

class SummaryRow implements ZoneAccumulator {
  readonly #busyNs = new Distribution();
  #selfNs = 0;

  constructor(
    private readonly name: string,
    private readonly kind: Kind,
  ) {}

  addZone(_track: Track, columns: Columns, row: number): void {
    this.#busyNs.add(columns.busyNs[row]);
    this.#selfNs += columns.selfNs[row];
  }

  toSummary(): ZoneSummary {
    const busyNs = this.#busyNs;
    return {
      name: this.name,
      kind: KINDS[this.kind],
      count: busyNs.count,
      totalNs: busyNs.total,
      selfNs: this.#selfNs,
      meanNs: busyNs.total / busyNs.count,
      medianNs: busyNs.quantile(0.5),
      p95Ns: busyNs.quantile(0.95),
      minNs: busyNs.min,
      maxNs: busyNs.max,
    };
  }
}

/** Totals and quantiles for each group of zones, over any number of batches. */
export class Summary {
  readonly #groups: ZoneGroups<SummaryRow>;

  constructor(key: GroupKey = byName) {
    this.#groups = new ZoneGroups(key, (name, kind) => new SummaryRow(name, kind));
  }

  add(batch: Batch): void {
    this.#groups.add(batch);
  }

  /** Returns one row for each group, with the largest total first. */
  rows(): ZoneSummary[] {
    return this.#groups
      .list()
      .map((row) => row.toSummary())
      .sort((a, b) => b.totalNs - a.totalNs);
  }
}
