import { firstIndex } from '../util/first-index';

/** At least this many of the latest frame marks are kept. No submission stays in flight for longer. */
const KEPT = 1 << 17;

/** Says how many frame marks came before a submission, which may finish many marks later. */
export class Frames {
  #forgotten = 0;
  /** For each mark, the sequence number of the first submission after it. */
  #sequences: number[] = [];

  get count(): number {
    return this.#forgotten + this.#sequences.length;
  }

  /** A segment states how many marks came before it, in case the segments that held them are gone. */
  catchUp(count: number): void {
    if (count <= this.count) return;
    this.#forgotten = count;
    this.#sequences = [];
  }

  mark(sequence: number): void {
    if (this.#sequences.push(sequence) < 2 * KEPT) return;
    this.#sequences = this.#sequences.slice(KEPT);
    this.#forgotten += KEPT;
  }

  before(sequence: number): number {
    return this.#forgotten + firstIndex(this.#sequences.length, (i) => this.#sequences[i] > sequence);
  }
}
