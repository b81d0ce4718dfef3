import { Batch } from '../query/batch';
import type { BatchBuilder } from '../decode/batch-builder';
import { type BatchPart, COLUMN_ROWS, isDeferred } from '../model/columns';

const sizeOf = (part: BatchPart): number => (isDeferred(part) ? part.zones : part.to - part.from);

/** Keeps finished zones until collect() takes them. Beyond `limit` zones, timed or not, the oldest are evicted. */
export class RetainedZones {
  /** Whether the program has read any zones since it last took some. */
  areRead = false;

  #parts: BatchPart[] = [];
  #warnings: string[] = [];
  #length = 0;
  #dropped = 0;
  #evicted = 0;
  readonly #onRead = (): void => void (this.areRead = true);

  constructor(
    private readonly out: BatchBuilder,
    private readonly limit: number,
  ) {}

  add(batch: Batch): void {
    for (const part of batch.parts) this.#append(part);
    this.#warnings.push(...batch.warnings);
    this.#dropped += batch.dropped;
    this.#evicted += batch.evicted;
    if (this.#length > this.limit) this.#evict();
  }

  take(): Batch {
    const [first] = this.#parts;
    if (this.#length > this.limit && isDeferred(first)) {
      this.#parts = [...first.decode(), ...this.#parts.slice(1)];
      this.#evict();
    }
    if (this.#length > 0) this.areRead = false;
    const batch = new Batch(this.out.catalog, {
      parts: this.#parts,
      onRead: this.#onRead,
      marks: [],
      warnings: this.#warnings,
      dropped: this.#dropped,
      evicted: this.#evicted,
    });
    this.#parts = [];
    this.#warnings = [];
    this.#length = this.#dropped = this.#evicted = 0;
    return batch.lend();
  }

  #append(part: BatchPart): void {
    const parts = this.#parts;
    const last = parts.at(-1);
    this.#length += sizeOf(part);
    // Adjacent slices are merged. Two slices of the same columns are not adjacent if a benchmark took the rows
    // between them.
    if (
      last &&
      !isDeferred(last) &&
      !isDeferred(part) &&
      last.columns === part.columns &&
      last.to === part.from
    )
      parts[parts.length - 1] = { ...last, to: part.to };
    else parts.push(part);
  }

  /** Deferred zones are evicted only all together, so some too many may be left for take() to evict. */
  #evict(): void {
    const parts = this.#parts;
    let gone = 0;
    while (this.#length > this.limit) {
      const part = parts[gone];
      const evicted = Math.min(sizeOf(part), this.#length - this.limit);
      if (evicted === sizeOf(part)) gone++;
      else if (isDeferred(part)) break;
      else parts[gone] = { ...part, from: part.from + evicted };
      if (!isDeferred(part) && part.from + evicted === COLUMN_ROWS) this.out.recycle(part.columns);
      this.#length -= evicted;
      this.#evicted += evicted;
    }
    parts.splice(0, gone);
  }
}
