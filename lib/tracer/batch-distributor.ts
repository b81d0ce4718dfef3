import type { Batch } from '../query/batch';
import type { ZoneBatch } from '../query/zone-batch';
import type { RecordReader } from '../sources/common/session';
import { SessionReader } from '../sources/common/session-reader';
import type { OwnTime } from './own-time';
import { RetainedZones } from './retained-zones';
import { emitWarning, printWarningNow } from './warnings';

/**
 * Reads a tracer's finished zones from its session, passes them to its subscribers, and keeps them for
 * collect().
 */
export class BatchDistributor {
  readonly reader: SessionReader;
  /**
   * True once the process is exiting. Warnings are then printed at once, because process.emitWarning needs another
   * tick.
   */
  exiting = false;
  /** While this is set, it receives the batches in place of collect(). Benchmarks use it. */
  redirect: ((batch: Batch) => void) | undefined;
  /** It sees each batch first, also an empty one, and must not keep it. */
  inspector: { readonly readsZones: boolean; inspect(batch: Batch): void } | undefined;

  readonly #retained: RetainedZones;
  readonly #listeners = new Set<{ listener: (batch: ZoneBatch) => void }>();
  /**
   * The batches that listeners have yet to receive. A listener that calls the tracer may cause a new batch, which
   * must wait its turn.
   */
  readonly #undelivered: Batch[] = [];

  constructor(records: RecordReader, automaticZones: boolean, maxRetainedZones: number) {
    this.reader = new SessionReader(records, automaticZones);
    this.#retained = new RetainedZones(this.reader.out, maxRetainedZones);
  }

  get subscribed(): boolean {
    return this.#listeners.size > 0;
  }

  subscribe(listener: (batch: ZoneBatch) => void): () => void {
    const entry = { listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  warn(text: string): void {
    this.reader.out.warn(text);
  }

  /** Reads the records that are waiting. While nobody reads the zones, most are only counted, and decoded on demand. */
  read(): void {
    this.reader.out.defers = !(
      this.#retained.areRead ||
      this.subscribed ||
      this.redirect ||
      this.inspector?.readsZones
    );
    this.reader.read();
  }

  readAndDeliver(): void {
    this.read();
    this.deliver();
  }

  /** Does what readAndDeliver() does, although the program has not asked for it. So that time is a cost of tracing. */
  poll(ownTime: OwnTime): void {
    const startNs = ownTime.nowNs();
    this.read();
    const batch = this.#takeNew();
    if (!batch.empty) ownTime.count(ownTime.nowNs() - startNs);
    this.#deliver(batch);
  }

  /** Delivers the zones that have been decoded already, without reading more. */
  deliver(): void {
    this.#deliver(this.#takeNew());
  }

  take(): Batch {
    return this.#retained.take();
  }

  #takeNew(): Batch {
    const batch = this.reader.out.take();
    this.inspector?.inspect(batch);
    return batch;
  }

  #deliver(batch: Batch): void {
    if (batch.empty) return;
    if (this.redirect || this.subscribed) batch.lend();
    if (this.redirect) this.redirect(batch);
    else this.#retained.add(batch);
    batch.warnings.forEach(this.exiting ? printWarningNow : emitWarning);
    if (!this.subscribed || this.#undelivered.push(batch) > 1) return;
    for (; this.#undelivered.length > 0; this.#undelivered.shift())
      this.#notifyListeners(this.#undelivered[0]);
  }

  #notifyListeners(batch: Batch): void {
    for (const { listener } of this.#listeners) {
      try {
        listener(batch);
      } catch (error) {
        // The error becomes an uncaught exception, as with an EventTarget. It must not reach the code that happened
        // to call the tracer.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
