import { EventEmitter, once } from 'node:events';
import { Batch } from '../../model/batch';

/** The most that is kept, in zones: about 40 MB. Past it the oldest batches go, read or not. */
const MAX_WEIGHT = 500_000;

/** What a mark and a batch itself take in memory, as a number of zones. */
const MARK_WEIGHT = 2;
const BATCH_WEIGHT = 8;

const weightOf = (batch: Batch): number => BATCH_WEIGHT + batch.length + MARK_WEIGHT * batch.marks.length;

/** The recent past of a live trace, for viewers that are slow, connect late or come back. */
export class Backlog {
  /** By their number in the stream, each with the count of zones before it. */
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

  /** Every batch from the oldest kept. Where zones are gone, an empty batch counts them as evicted. */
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
        yield new Batch(batch.catalog, { slices: [], marks: [], warnings: [], dropped: 0, evicted });
      yield batch;
      zonesPassed = zonesBefore + batch.length;
      next++;
    }
  }
}
