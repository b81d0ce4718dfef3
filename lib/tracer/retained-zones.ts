import { Batch } from '../model/batch';
import type { BatchBuilder } from '../decode/batch-builder';
import { COLUMN_ROWS, type Slice } from '../model/columns';

/** Keeps finished zones until collect() takes them. Beyond `limit` zones, the oldest are evicted. */
export class RetainedZones {
  #slices: Slice[] = [];
  #warnings: string[] = [];
  #length = 0;
  #dropped = 0;
  #evicted = 0;

  constructor(
    private readonly out: BatchBuilder,
    private readonly limit: number,
  ) {}

  add(batch: Batch): void {
    const slices = this.#slices;
    for (const slice of batch.slices) {
      const last = slices.at(-1);
      // Adjacent slices are merged. Two slices of the same columns are not adjacent if a benchmark took the rows
      // between them.
      if (last?.columns === slice.columns && last.to === slice.from)
        slices[slices.length - 1] = { ...last, to: slice.to };
      else slices.push(slice);
    }
    this.#warnings.push(...batch.warnings);
    this.#length += batch.length;
    this.#dropped += batch.dropped;
    this.#evicted += batch.evicted;

    while (this.#length > this.limit) {
      const { columns, from, to } = slices[0];
      const evicted = Math.min(to - from, this.#length - this.limit);
      if (from + evicted === to) slices.shift();
      else slices[0] = { columns, from: from + evicted, to };
      if (from + evicted === COLUMN_ROWS) this.out.recycle(columns);
      this.#length -= evicted;
      this.#evicted += evicted;
    }
  }

  take(): Batch {
    const batch = new Batch(this.out.catalog, {
      slices: this.#slices,
      marks: [],
      warnings: this.#warnings,
      dropped: this.#dropped,
      evicted: this.#evicted,
    });
    this.#slices = [];
    this.#warnings = [];
    this.#length = this.#dropped = this.#evicted = 0;
    return batch.lend();
  }
}
