import type { Batch } from '../model/batch';
import type { ZoneBatch } from '../model/types';
import { Feed } from '../sources/native/session-reader';
import { Retained } from './retained';
import { emitWarning, printWarningNow } from './warnings';

/** Takes a tracer's zones from its feed to its subscribers, and keeps them for collect(). */
export class Delivery {
  readonly feed: Feed;
  /** The process is exiting, so there is no later turn in which Node could print a warning. */
  exiting = false;
  /** While set, it gets the batches that would have been kept for collect(). */
  diverted: ((batch: Batch) => void) | undefined;

  readonly #retained: Retained;
  readonly #listeners = new Set<{ listener: (batch: ZoneBatch) => void }>();
  /** What listeners have yet to hear, in order, while one of them calls back into the tracer. */
  readonly #unheard: Batch[] = [];

  constructor(session: number, automatic: boolean, maxRetainedZones: number) {
    this.feed = new Feed(session, { automatic, backlog: maxRetainedZones });
    this.#retained = new Retained(this.feed.out, maxRetainedZones);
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
    this.feed.out.warn(text);
  }

  /** Delivers what has arrived. */
  pump(): void {
    this.feed.read();
    this.deliver();
  }

  /** Delivers what has been read. */
  deliver(): void {
    const batch = this.feed.out.take();
    if (batch.empty) return;
    if (this.diverted || this.subscribed) batch.lend();
    if (this.diverted) this.diverted(batch);
    else this.#retained.add(batch);
    batch.warnings.forEach(this.exiting ? printWarningNow : emitWarning);
    if (!this.subscribed || this.#unheard.push(batch) > 1) return;
    for (; this.#unheard.length > 0; this.#unheard.shift()) this.#tell(this.#unheard[0]);
  }

  take(): Batch {
    return this.#retained.take();
  }

  #tell(batch: Batch): void {
    for (const { listener } of this.#listeners) {
      try {
        listener(batch);
      } catch (error) {
        // As with an EventTarget: it is the listener's error, not that of whoever happened to call the tracer.
        process.nextTick(() => {
          throw error;
        });
      }
    }
  }
}
