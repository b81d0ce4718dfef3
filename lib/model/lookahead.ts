import type { Batch } from './batch';

/** How many zones a key may look ahead. That is how `position` learns that the first work is part of a frame. */
const MAX_WAITING_ZONES = 250_000;

/** Passes batches on in their order, but holds them back while a row key wants to see later ones first. */
export class Lookahead {
  readonly #waiting: Batch[] = [];
  #zones = 0;

  constructor(private readonly take: (batch: Batch) => void) {}

  add(batch: Batch, mustWait: boolean): void {
    this.#waiting.push(batch);
    for (const { from, to } of batch.countedSlices) this.#zones += to - from;
    if (!mustWait || this.#zones === 0 || this.#zones > MAX_WAITING_ZONES) this.flush();
  }

  flush(): void {
    for (const batch of this.#waiting.splice(0)) this.take(batch);
    this.#zones = 0;
  }
}
