import type { Batch } from './batch';

/** How many zones a key may look ahead. That is how `position` learns that the first work is part of a frame. */
const MAX_WAITING_ZONES = 250_000;

/** A batch without its marks, which may take more memory than its zones. */
export type BatchZones = Pick<Batch, 'catalog' | 'countedSlices'>;

/** Passes on the zones of batches in their order, but holds them back while a row key wants to see later ones first. */
export class Lookahead {
  readonly #waiting: BatchZones[] = [];
  #zones = 0;

  constructor(private readonly take: (zones: BatchZones) => void) {}

  add({ catalog, countedSlices }: Batch, mustWait: boolean): void {
    if (countedSlices.length === 0) return;
    this.#waiting.push({ catalog, countedSlices });
    for (const { from, to } of countedSlices) this.#zones += to - from;
    if (!mustWait || this.#zones > MAX_WAITING_ZONES) this.flush();
  }

  flush(): void {
    for (const zones of this.#waiting.splice(0)) this.take(zones);
    this.#zones = 0;
  }
}
