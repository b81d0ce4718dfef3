import { EventEmitter, once } from 'node:events';
import { Batch } from '../../query/batch';

/**
 * The most that is kept, counted in zones, which is about 40 MB. Beyond that the oldest batches are discarded, even
 * if no viewer has read them.
 */
const MAX_WEIGHT = 500_000;

/** The memory that a mark and an empty batch take, counted in zones. */
const MARK_WEIGHT = 2;
const BATCH_WEIGHT = 8;

const weightOf = (batch: Batch): number => BATCH_WEIGHT + batch.length + MARK_WEIGHT * batch.marks.length;

/** Keeps the latest batches of a live trace, for viewers that are slow, connect late or reconnect. */
export class Backlog {
  /** The batches by sequence number, each with the number of zones in all batches before it. */
  readonly #kept = new Map<number, { batch: Batch; zonesBefore: number }>();
  readonly #changes = new EventEmitter();
  #oldest = 0;
  #zones = 0;
  #weight = 0;
  #ended = false;

  constructor(private readonly maxWeight = MAX_WEIGHT) {}

  add(batch: Batch): void {
    if (batch.empty) return;
    this.#kept.set(this.#oldest + this.#kept.size, { batch, zonesBefore: this.#zones });
    this.#zones += batch.length;
    this.#weight += weightOf(batch);
    while (this.#weight > this.maxWeight && this.#kept.size > 1) {
      this.#weight -= weightOf(this.#kept.get(this.#oldest)!.batch);
      this.#kept.delete(this.#oldest++);
    }
    this.#changes.emit('change');
  }

  end(): void {
    this.#ended = true;
    this.#changes.emit('change');
  }

  /**
   * Yields every batch from the oldest that is kept, and waits for more until end(). Zones that were discarded are
   * reported as `evicted` in an empty batch.
   */
  async *read(signal: AbortSignal): AsyncGenerator<Batch, void> {
    let zonesPassed = 0;
    for (let next = 0; !signal.aborted;) {
      next = Math.max(next, this.#oldest);
      const entry = this.#kept.get(next);
      if (!entry) {
        if (this.#ended) return;
        await once(this.#changes, 'change', { signal }).catch(() => {});
        continue;
      }
      const { batch, zonesBefore } = entry;
      const evicted = zonesBefore - zonesPassed;
      if (evicted > 0)
        yield new Batch(batch.catalog, { parts: [], marks: [], warnings: [], dropped: 0, evicted });
      yield batch;
      zonesPassed = zonesBefore + batch.length;
      next++;
    }
  }
}
