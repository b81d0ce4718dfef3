import type { Batch } from './batch';
import type { NameInfo } from './catalog';
import { KINDS } from '../format/records';
import type { ZoneSummary } from './types';
import { Distribution } from './distribution';

class Row extends Distribution {
  selfNs = 0;
}

/** Totals for each name and kind, over any number of batches. */
export class Summary {
  /** Each holds a row for each kind. Names of the same text, from other processes or lines, share theirs. */
  readonly #byText = new Map<string, (Row | undefined)[]>();
  readonly #byName = new Map<NameInfo, (Row | undefined)[]>();

  add({ slices, catalog }: Batch): void {
    for (const { columns, from, to } of slices) {
      for (let i = from; i < to; i++) {
        const name = catalog.tracks[columns.track[i]].process.names[columns.name[i]];
        const rows = this.#byName.get(name) ?? this.#addName(name);
        const row = (rows[columns.kind[i]] ??= new Row());
        row.add(columns.busyNs[i]);
        row.selfNs += columns.selfNs[i];
      }
    }
  }

  /** Largest total first. */
  rows(): ZoneSummary[] {
    const result: ZoneSummary[] = [];
    for (const [name, rows] of this.#byText) {
      rows.forEach((row, kind) => {
        if (!row) return;
        result.push({
          name,
          kind: KINDS[kind],
          count: row.count,
          totalNs: row.total,
          selfNs: row.selfNs,
          meanNs: row.total / row.count,
          medianNs: row.quantile(0.5),
          p95Ns: row.quantile(0.95),
          minNs: row.min,
          maxNs: row.max,
        });
      });
    }
    return result.sort((a, b) => b.totalNs - a.totalNs);
  }

  #addName(name: NameInfo): (Row | undefined)[] {
    const rows = this.#byText.get(name.text) ?? [];
    this.#byText.set(name.text, rows);
    this.#byName.set(name, rows);
    return rows;
  }
}
