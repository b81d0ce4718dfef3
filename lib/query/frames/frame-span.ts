import type { FrameMark } from '../../model/catalog';
import { firstIndex } from '../../util/first-index';

/** The time that the whole frames of one process cover: from its first mark to its latest, less its pauses. */
export class FrameSpan {
  count = 0;
  totalNs = 0;
  firstNs = Infinity;
  lastNs = -Infinity;
  readonly #pauses: { fromNs: number; toNs: number }[] = [];

  add({ timeNs, followsPause }: FrameMark): void {
    const isFirst = this.firstNs === Infinity;
    if (!isFirst && followsPause) this.#pauses.push({ fromNs: this.lastNs, toNs: timeNs });
    else if (!isFirst) {
      this.count++;
      this.totalNs += Math.max(0, timeNs - this.lastNs);
    }
    this.firstNs = Math.min(this.firstNs, timeNs);
    this.lastNs = Math.max(this.lastNs, timeNs);
  }

  isPausedAt(timeNs: number): boolean {
    return this.#pauses[this.#firstPauseAfter(timeNs)]?.fromNs <= timeNs;
  }

  /** How much of this time lies in whole frames. */
  overlapNs(startNs: number, endNs: number): number {
    const within = (fromNs: number, toNs: number): number =>
      Math.max(0, Math.min(endNs, toNs) - Math.max(startNs, fromNs));
    let ns = within(this.firstNs, this.lastNs);
    for (let i = this.#firstPauseAfter(startNs); this.#pauses[i]?.fromNs < endNs; i++)
      ns -= within(this.#pauses[i].fromNs, this.#pauses[i].toNs);
    return ns;
  }

  /** The index of the first pause that ends after this time. */
  #firstPauseAfter(timeNs: number): number {
    return firstIndex(this.#pauses.length, (i) => this.#pauses[i].toNs > timeNs);
  }
}
